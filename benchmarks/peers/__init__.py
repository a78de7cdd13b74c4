"""Other recommenders behind our method interface, each with a grid to tune."""

from benchmarks.peers.matrix import Als, Bm25, Ease, Peer, Rp3Beta, TfIdf, UserKnn
from benchmarks.peers.news import CoVisits, NewsPeer, VisitKnn
from cohits.evaluation import Grid
from cohits.scoring.baselines import Trending

READ_TEXT = ("EASE with text", "TF-IDF neighbours")
WINDOW = {"window_hours": (0.1, 0.25, 0.5, 1, 3, 6, 12, 24, 72, None)}
DECAY = {"decay": (0.03, 0.2, 0.5, 0.8, 0.95, 1.0)}


def grids(*, replay: bool, windows: bool = True) -> dict[str, Grid]:
    """Every peer for replay, or for the protocols without times. Each setting's values are in order."""
    # The window and the decay are tuned first, and again once the rest has settled.
    timed = ([WINDOW, DECAY] if windows else [DECAY]) if replay else []
    start = {"window_hours": 3 if windows else None, "decay": 0.5} if replay else {}

    def grid(kind: type[Peer], *stages: dict, **settings: float) -> Grid:
        return Grid(kind(**start, **settings), *timed, *stages, *timed)

    ease = {"regularization": (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0)}
    found = {
        "ALS": grid(
            Als,
            {"regularization": (0.3, 3.0, 10.0, 30.0, 100.0, 300.0), "alpha": (1.0, 3.0, 10.0, 30.0, 100.0)},
            {"factors": (16, 64, 192)},
            factors=16 if replay and windows else 64,  # a window holds few articles
        ),
        "BM25 neighbours": grid(
            Bm25, {"k1": (0.1, 1.2, 10.0, 100.0), "b": (0.0, 0.4, 0.75, 1.0)}, {"neighbours": (20, 200, 1000)}
        ),
        "RP3beta": grid(
            Rp3Beta, {"beta": (0.0, 0.1, 0.2, 0.4, 0.6)}, {"top_k": (30, 300, 1000), "normalize_weight": (False, True)}
        ),
        "EASE": grid(Ease, ease),
        "EASE with text": grid(
            Ease, ease, {"text_weight": (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)}, text_weight=1.0 if replay else 10.0
        ),
        "TF-IDF neighbours": grid(TfIdf, {"power": (0.5, 1.0, 2.0, 3.0)}),
        "trending": Grid(Trending(), {"half_life_hours": (0.03, 0.06, 0.1, 0.25, 0.5, 1.0, 2.0, 3.0, 6.0, 24.0, 72.0)}),
    }
    if not replay:
        sizes = {"k": (10, 30, 100, 300, 1000), "power": (1.0, 2.0, 4.0, 8.0, 16.0)}
        return found | {"User kNN": Grid(UserKnn(), sizes)}
    return found | {
        "Co-visits": _news(CoVisits(), following=(0.0, 0.25, 0.5, 0.75, 0.95), shrinkage=(0.03, 0.3, 3.0, 30.0)),
        "Visit kNN": _news(
            VisitKnn(), k=(20, 50, 200, 500, 2000), sharpness=(0.5, 1.0, 2.0, 4.0), rarity=(0.0, 0.5, 1.0)
        ),
    }


def _news(peer: NewsPeer, **own: tuple) -> Grid:
    mixing = {"floor": (0.003, 0.03, 0.1, 0.3, 1.0, 3.0), "power": (0.0, 0.1, 0.25, 0.5, 1.0)}
    trend = {"trend_hours": (0.03, 0.06, 0.12, 0.25, 0.5, 1.0, 3.0)}
    fading = {"half_life_hours": (0.1, 0.25, 0.5, 1.0, 3.0, 8.0, 24.0, 72.0)}
    history = DECAY | {"memory_hours": (0.1, 1.0, 12.0, None), "damping": (0.0, 0.5, 1.0)}
    rest = [{name: values} for name, values in (history | own).items()]
    # The trend and its weight come first. Otherwise the co-reading's half-life shrinks to stand in for them.
    return Grid(peer, trend, mixing, *rest, fading, trend, DECAY, mixing)
