import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohits.ingest import text as text_module
from cohits.ingest.text import analyse

TEXTS = ["東京の天気は晴れ", "The runners are running", "普京还能硬多久", "", "新型iPhoneのカメラ"]


def terms(text):
    return analyse([text])[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("猫が三匹、りんごと猫を見た。", {"猫": 2, "りんご": 1}),
        ("ｶﾞﾗｽのＰｈｏｎｅｓ", {"ガラス": 1, "phone": 1}),
        (
            "The world's runners don't stop running in 2024 https://a.example/x",
            {"world": 1, "runner": 1, "stop": 1, "run": 1},
        ),
        ("Die Kinder spielen in dem Garten", {"kind": 1, "spiel": 1, "gart": 1}),
        ("这个问题，GDP", {"这个": 1, "个问": 1, "问题": 1, "gdp": 1}),
        ("서울에서", {"서울": 1, "울에": 1, "에서": 1}),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_a_headline_of_kanji_matches_both_languages():
    headline = terms("米大統領来日")
    assert "大統領" in headline.keys() & terms("大統領が話した").keys()
    assert "来日" in headline.keys() & terms("他们来日本了").keys()


@given(st.text(st.characters(codec=None) | st.sampled_from("猫がA \0\ud800\u3000々ー"), max_size=40))
def test_terms_are_fit_to_store(text):
    for term, count in terms(text).items():
        assert term.encode() and count > 0
        assert term.split() == [term] and "\0" not in term


def test_very_long_text():
    assert terms("猫が走る。" * 100_000) == {"猫": 100_000}


def test_threads_and_processes_give_the_same_terms(monkeypatch):
    expected = [terms(text) for text in TEXTS]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyse, [TEXTS] * 20)) == [expected] * 20
    monkeypatch.setattr(text_module, "_CHARACTERS_A_WORKER", 1)
    assert analyse(TEXTS) == expected
    monkeypatch.setattr(text_module, "_terms", None)  # so only another process can answer
    assert text_module._in_a_process(TEXTS) == expected


def test_a_script_without_a_main_guard_runs_once_and_loads_mecab_only_for_japanese(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys\nfrom cohits.ingest import text\n"
        "text.analyse(['cats', '\\u8fd9\\u4e2a'])\nprint('MeCab' in sys.modules)\n"
        "text._CHARACTERS_A_WORKER = 1\nprint(text.analyse(['many cats'] * 4)[3]['cat'])\n"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True).split() == ["False", "1"]
