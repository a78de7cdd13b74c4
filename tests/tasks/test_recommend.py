from datetime import UTC, datetime, timedelta

import pytest

import cohits
from cohits.scoring.registry import METHODS
from cohits.tasks.question import Question
from tests.support.logs import SAMPLE, SPACE, ids, load_sample, view


@pytest.fixture
def site(site):
    load_sample(site)
    return site


@pytest.mark.parametrize("method", ["cohits", "cohits-iterative", "content", "hits", "popular", "svd"])
def test_recommend_and_refresh_give_the_same_list(site, method):
    site.refresh(method=method)
    for user in ("reader-17", "reader-4", "reader-99"):
        assert ids(site.recommend(user, method=method)) == site.stored(user)


def test_a_view_is_counted_by_the_very_next_recommend(site):
    for method in METHODS:
        first = site.recommend("reader-17", method=method)[0].article_id
        site.ingest(views=[view("reader-17", first, 0)])
        assert first not in ids(site.recommend("reader-17", method=method, k=40))


def test_a_reader_without_history_gets_the_list_for_everyone_and_is_told(site):
    paper, blend = site.recommend("nobody", method="cohits"), site.recommend("nobody")
    graph = site.graph()
    assert paper[0].score == graph.activity.article_degrees.max()
    assert (paper.basis, paper[0].basis, blend.basis) == ("popular", "popular", "trending")
    assert site.recommend("reader-17").basis == "history"


def test_unknown_articles(site):
    assert site.recommend(read=["a1", "nope"]).unknown == ["nope"]
    with pytest.raises(cohits.NotFoundError, match="nope"):
        site.recommend(read=["nope"])


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"k": 1001}, {"read": ["a1"] * 1001}, {"max_age": "soon"}, {"user": ""}, {"read": b"a1"}]
)
def test_bad_questions_are_refused(site, options):
    with pytest.raises(cohits.InputError):
        site.recommend(**options)


@pytest.mark.parametrize("method", ["blend", "cohits"])
def test_filters_apply_before_the_cut(site, method):
    found = site.recommend("reader-17", category="SPACE", exclude=["a1"], k=6, method=method)
    assert set(ids(found)) == SPACE - {"a1"}


def test_publication_time_and_greatest_age(site):
    now = datetime.now(UTC)
    times = {"fresh": now - timedelta(hours=1), "stale": now - timedelta(days=3), "embargoed": now + timedelta(hours=1)}
    site.ingest(articles=[{"article_id": one, "title": one, "published": time} for one, time in times.items()])
    assert ids(site.recommend("reader-17", max_age="2d")) == ["fresh"]
    assert "embargoed" not in ids(site.recommend("reader-17", k=100))


def test_hiding_reaches_every_path_and_outlasts_a_load(site):
    site.refresh()
    loaded, first = site.recommenders.of(whole=True), site.stored("reader-17")[0]
    site.hide(first)
    site.ingest(articles=SAMPLE / "articles.csv")
    question = Question(user="reader-17", k=40)
    for found in (site.recommend("reader-17", k=40), site.similar("a30", k=40), loaded.recommend(question)):
        assert first not in ids(found)
    assert len(site.stored("reader-17")) == 9
    site.hide(first, undo=True)
    site.refresh()
    assert site.stored("reader-17")[0] == first == loaded.recommend(question)[0].article_id
    with pytest.raises(cohits.NotFoundError):
        site.hide("nope")


def test_an_article_ingested_a_moment_ago_reaches_readers_of_its_subject(site):
    site.ingest(articles=[{"article_id": "new", "title": "Second lunar rover drills the Moon's crater for water ice"}])
    assert "new" in ids(site.recommend(read=["a1", "a7"], k=5))
    assert "new" not in ids(site.recommend(read=["a4", "a10"], k=5))


@pytest.mark.parametrize("by", ["blend", "text", "factors"])
def test_related_articles(site, by):
    site.configure("mf", rank=6, missing_weight=1.0)
    assert len(set(ids(site.similar("a7", by=by, k=4))) & SPACE - {"a7"}) >= 3


@pytest.mark.parametrize("by", ["text", "factors"])
def test_similar_readers(site, by):
    site.ingest(views=[view(user, one, 0) for user in ("twin-1", "twin-2") for one in ("a1", "a4", "a8")])
    assert site.similar_readers("twin-1", by=by)[0].user_id == "twin-2"


def test_saved_settings_are_used(site):
    before = site.recommend("reader-17", method="cohits")
    site.configure("cohits", mu=0.9)
    assert site.recommend("reader-17", method="cohits") != before
    with pytest.raises(cohits.InputError):
        site.configure("cohits", mu=1)


def test_a_postponed_article_leaves_stored_and_served_lists_at_once(site):
    site.refresh()
    loaded, first = site.recommenders.of(whole=True), site.stored("reader-17")[0]
    site.ingest(articles=[{"article_id": first, "published": datetime.now(UTC) + timedelta(days=1)}])
    assert first not in site.stored("reader-17") + ids(loaded.recommend(Question(user="reader-17")))


def test_a_url_names_its_article_everywhere(site):
    url = "https://news.example/007-story/?utm_source=mail"
    assert "a7" not in ids(site.recommend(read=["a1"], exclude=url, k=40))
    site.hide(url)
    assert "a7" not in ids(site.recommend(read=["a1"], k=40))


def test_reasons_give_terms_as_the_article_writes_them(site):
    site.ingest(
        articles=[
            {"article_id": "x", "title": "AI翻訳とsatellites"},
            {"article_id": "y", "title": "satelliteのAI翻訳で野球"},
        ]
    )
    [found] = [one for one in site.recommend(read=["y"], explain=True) if one.article_id == "x"]
    assert {term for reason in found.reasons for term in reason.terms} == {"AI", "翻訳", "satellites"}
