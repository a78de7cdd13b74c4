import gzip
import zipfile

import pytest

from cohits.ingest import limits
from tests.ingest.reading import Read, refusal, write
from tests.ingest.test_article_sources import export, post, rss

LONG = 3_000_000


@pytest.mark.parametrize(
    "content",
    [
        lambda: "id,text\na," + "x" * 3 * LONG,
        lambda: 'id,text\na,"' + "x\n" * 2 * LONG,
        lambda: '[{"id": 1, "text": "' + "x" * LONG + '"}]',
        lambda: export(post(1, "<x/>" * (LONG // 4))),
        lambda: '{"id": 1, "x": ' + "[" * 101 + "]" * 101 + "}",
        lambda: "[" + '{"a":' * 50_000,
        lambda: "[" * 50_000,
        lambda: export(post(1, "<x>" * 101 + "</x>" * 101)),
        lambda: rss("<x>" * 101),
        lambda: "id" + "," * limits.COLUMNS + "\n",
    ],
)
def test_what_is_too_long_or_too_deep_is_refused(tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 1_000_000)
    assert "limit" in refusal(write(tmp_path / "input", content()))


def test_the_longest_article_loads(tmp_path):
    text = "x" * limits.ARTICLE_CHARACTERS
    assert Read(write(tmp_path / "a.csv", f'id,text\na,"{text}"\n')).articles[0].text == text
    assert "limit" in refusal([{"id": "a", "text": text + "x"}])


def test_what_unpacks_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 100_000)
    assert "unpacks" in refusal(write(tmp_path / "a.gz", gzip.compress(b"id\n" + b"a\n" * LONG)))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", " " * LONG)
    assert "unpacks" in refusal(tmp_path / "a.xlsx")
