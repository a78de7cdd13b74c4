"""The methods, on a graph in memory."""

from collections.abc import Iterator
from dataclasses import replace

import networkx as nx
import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from irspack.recommenders import RP3betaRecommender
from irspack.utils.id_mapping import retrieve_recommend_from_score
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.logs import LOGS
from benchmarks.sites import Sites
from benchmarks.timing import Times, in_turn, row
from cohits.batching import CORES
from cohits.evaluation import calibration, evaluate
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.factors import Mf
from cohits.scoring.method import Method
from cohits.scoring.paper import CoHits


def bare(graph: Graph) -> Graph:
    """With nothing derived yet, so that building pays for the text index and the trends too."""
    return Graph(replace(graph.catalogue), graph.readers, graph.indptr, graph.edges)


def every_list(method: Method, graph: Graph) -> None:
    graph = bare(graph)
    scorer = method.fit(graph)
    scorer.prepare()
    scorer.top(graph.histories(np.arange(graph.shape[0])), 10, graph.catalogue.listed)


def als(views: sparse.csr_matrix, *, recommend: bool = True) -> AlternatingLeastSquares:
    with threadpool_limits(1, "blas"):  # as implicit asks
        model = AlternatingLeastSquares(factors=64, random_state=0)
        model.fit(views, show_progress=False)
        if recommend:
            model.recommend(np.arange(views.shape[0]), views, N=10)
    return model


def rp3beta(views: sparse.csr_matrix) -> None:
    model = RP3betaRecommender(views, top_k=100, n_threads=CORES).learn()
    for start in range(0, views.shape[0], 2000):
        scores = model.get_score_remove_seen_block(start, min(start + 2000, views.shape[0]))
        retrieve_recommend_from_score(scores, [], 10, CORES)


def cosine(views: sparse.csr_matrix) -> None:
    model = CosineRecommender()
    model.fit(views, show_progress=False)
    model.recommend(np.arange(views.shape[0]), views, N=10)


def blend(sites: Sites, repeats: int) -> Iterator[str]:
    for name in sites.among("1x", "10x", *LOGS):
        yield from _blend(name, *sites.loaded(name), min(repeats, 2) if name == "10x" else repeats)


def _blend(name: str, graph: Graph, method: Method, repeats: int) -> Iterator[str]:
    views, wide = sparse.csr_matrix(graph.browsed, dtype=np.float32), sparse.csr_matrix(graph.browsed)
    every_list(method, graph.take(np.arange(3000)))  # load the compiled kernels
    works = [lambda: every_list(method, graph), lambda: als(views), lambda: rp3beta(wide), lambda: cosine(wide)]
    ours, *theirs = in_turn(*works, repeats=repeats)
    yield row("`blend`: build, and top 10 for every reader", name, ours, "implicit ALS", theirs[0], None)
    faster = min(("irspack RP3beta", theirs[1]), ("implicit cosine", theirs[2]), key=lambda peer: peer[1].median)
    yield row("the same", name, ours, *faster, 2 if name.endswith("x") else 1)
    [calibrating] = in_turn(lambda: calibration.calibrate(method, graph), repeats=1)
    first = Times([calibrating.median + ours.median], calibrating.peak)
    yield row("the same with calibration, as in a first refresh", name, first, "implicit ALS", theirs[0], None)
    if name == "1x":
        scorer, model, newest = method.fit(graph), als(views, recommend=False), graph.activity.clock
        scorer.prepare()
        pairs = [graph.articles[at : at + 2] for at in graph.indptr[:-2:70]]
        visitors = [Histories.of([pair], newest) for pair in pairs]
        rows = [sparse.csr_matrix(one.matrix(graph.shape[1]), dtype=np.float32) for one in visitors]
        ours, folded = in_turn(
            lambda: [scorer.top(one, 10, graph.catalogue.listed) for one in visitors],
            lambda: [model.recommend(0, one, N=10, recalculate_user=True) for one in rows],
            repeats=repeats,
            each=len(visitors),
        )
        yield row("`blend`: one visitor of a loaded graph", name, ours, "implicit ALS fold-in", folded, 0.1)


def paper(sites: Sites, repeats: int) -> Iterator[str]:
    graph = sites.loaded("1x")[0]
    scorer, listed, size = CoHits().fit(graph), graph.catalogue.listed, graph.shape[0]
    some = graph.histories(np.arange(0, size, 36))
    singles = [some.take(np.array([at])) for at in range(len(some))]
    scorer.top(some, 10, listed)
    network = nx.bipartite.from_biadjacency_matrix(graph.browsed)
    start = {size + article: 1 for article in some[0].tolist()}
    alone, together = in_turn(
        lambda: [scorer.top(one, 10, listed) for one in singles],
        lambda: scorer.top(some, 10, listed),
        repeats=min(repeats, 3),
        each=len(some),
    )
    [pagerank] = in_turn(lambda: nx.pagerank(network, personalization=start), repeats=min(repeats, 3))
    yield row("`cohits`: one reader of a loaded graph", "1x", alone, "NetworkX personalized PageRank", pagerank, 100)
    yield row("`cohits`: 1,000 readers at once, each", "1x", together, "reader by reader", alone, 3)


def factorization(sites: Sites, repeats: int) -> Iterator[str]:
    graph = sites.loaded("1x")[0]
    views = sparse.csr_matrix(graph.browsed, dtype=np.float32)
    Mf(rank=64, iterations=1).fit(graph)
    ours, theirs = in_turn(lambda: Mf(rank=64).fit(graph), lambda: als(views, recommend=False), repeats=repeats)
    same = {"ours": Mf(rank=64), "theirs": peers.Als(factors=64, regularization=0.01, alpha=1.0)}  # its defaults
    measured = evaluate(graph, protocol="cold", methods=same, lengths=()).tables[0].measured
    our_quality, their_quality = (f"nDCG@10 {one.mean('nDCG@10'):.3f}" for one in measured.values())
    yield row(f"`mf` at rank 64, {our_quality}", "1x", ours, f"implicit ALS, {their_quality}", theirs, 0.5)
