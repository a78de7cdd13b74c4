import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohits.errors import CohitsError
from cohits.ingest import chinese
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
        ("这个问题，GDP", {"问题": 1, "问": 1, "题": 1, "gdp": 1}),
        ("为何他们的发布会", {"发布会": 1, "发布": 1, "发": 1, "布": 1}),
        ("𠮷田さんが店を開いた", {"𠮷田": 1, "店": 1}),
        ("𩸽と鯖と𩸽定食", {"𩸽": 2, "鯖": 1, "定食": 1}),
        ("𡚴原さんと大𠮷さんが彼を𠮟る", {"𡚴原": 1, "大𠮷": 1}),
        ("葛\U000e0100城の話", {"葛城": 1, "話": 1}),
        ("Apple says it will, can and may also help us", {"appl": 1, "help": 1}),
        ("Apple May Help", {"appl": 1, "help": 1}),
        ("Theresa May visits the US in May", {"theresa": 1, "may": 2, "visit": 1, "us": 1}),
        ("서울에서", {"서울": 1, "울에": 1, "에서": 1}),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_a_headline_of_kanji_matches_both_languages():
    headline = terms("米大統領来日")
    assert "大統領" in headline.keys() & terms("大統領が話した").keys()
    assert "统领" in headline.keys() & terms("他统领军队").keys()


@pytest.mark.parametrize("name", ["𠮷田", "髙橋", "澤田"])
def test_a_headline_of_kanji_keeps_its_names(name):
    assert {name, "総裁"} <= terms(f"{name}総裁辞任").keys() & terms(f"{name}さんが総裁になった").keys()


def test_traditional_chinese_has_the_terms_of_simplified():
    assert terms("國務院新聞發佈會為何推遲") == terms("国务院新闻发布会为何推迟")
    assert {word for word in terms("颱風來襲，臺灣經濟受損") if len(word) > 1} == {
        "台风",
        "来袭",
        "台湾",
        "经济",
        "受损",
    }


@given(st.text(st.characters(codec=None) | st.sampled_from("猫がA \0\ud800\u3000々ー"), max_size=40))
def test_terms_are_fit_to_store(text):
    for term, count in terms(text).items():
        assert term.encode() and count > 0
        assert term.split() == [term] and "\0" not in term


def test_very_long_text():
    assert terms("猫が走る。" * 100_000) == {"猫": 100_000}
    assert terms("问题" * 100_000)["问题"] == 100_000


def test_threads_and_processes_give_the_same_terms(monkeypatch):
    expected = [terms(text) for text in TEXTS]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyse, [TEXTS] * 20)) == [expected] * 20
    monkeypatch.setattr(text_module, "_CHARACTERS_A_WORKER", 1)
    assert analyse(TEXTS) == expected
    monkeypatch.setattr(text_module, "_terms", None)  # so only another process can answer
    assert text_module._in_a_process(TEXTS) == expected


def test_a_script_without_a_main_guard_runs_once_and_loads_a_dictionary_only_for_its_language(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys\nfrom cohits.ingest import text\n"
        "text.analyse(['cats', 'caf\\xe9'])\nprint('rjieba' in sys.modules)\n"
        "text.analyse(['cats', '\\u8fd9\\u4e2a'])\nprint('MeCab' in sys.modules)\n"
        "text._CHARACTERS_A_WORKER = 1\nprint(text.analyse(['many cats'] * 4)[3]['cat'])\n"
    )
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True)
    assert printed.split() == ["False", "False", "1"]


def test_a_missing_rjieba_gets_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    chinese._jieba.cache_clear()
    with pytest.raises(CohitsError, match="pip install"):
        terms("这个问题")
