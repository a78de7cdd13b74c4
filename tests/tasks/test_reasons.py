import pytest

from cohits.ingest.text import analyse
from cohits.scoring.method import Reason
from cohits.tasks.reasons import in_words
from tests.support.logs import catalogue_of


@pytest.mark.parametrize(
    ("text", "terms", "shown"),
    [
        ("Rockets, satellites, moons and Mars", "moon rocket mar satellit", "moons Rockets Mars"),
        ("The party's art", "art parti", "art party"),
        ("He will be willing", "will", "willing"),
        ("Die Kinder spielen in dem Garten", "gart kind", "Garten Kinder"),
        ("ｶﾞﾗｽのＰｈｏｎｅｓ", "phone ガラス", "Phones ガラス"),
        ("猫が店でりんごを見た", "猫 りんご 店", "りんご"),
        ("猫が店でりんごを見た", "猫 店", "猫 店"),
        ("𠮷田さんが店を開いた", "𠮷田 店", "𠮷田"),
        ("カメラとレンズとカメラマン", "カメラ レンズ カメラマン", "カメラマン レンズ"),
        ("国务院新闻发布会推迟", "布 发布 国务 发布会 国务院 新闻 推迟", "发布会 国务院 新闻"),
        ("俄罗斯的经济", "罗斯 经济", "经济"),
        ("國務院新聞發布會推遲", "发布 发布会 新闻", "發布會 新聞"),
        ("東京都知事選", "京都 东京都 東京 东京", "東京都"),
        ("부산에서 삼성전자가 발표", "성전 에서 삼성 전자 발표", "삼성전자가 발표"),
        ("서울에서", "에서", "서울에서"),
        ("ข่าว ฟุตบอล วันนี้", "ฟุ ตบ บอ อล", "ฟุตบอล"),
        ("วันนี้มีการแข่งขันฟุตบอลที่กรุงเทพ", "ตบ ุต บอ อล", "ฟุตบอล"),
    ],
)
def test_a_reason_shows_whole_telling_words(text, terms, shown):
    assert set(terms.split()) <= analyse([text])[0].keys()
    why = in_words(Reason("terms", 0, terms=tuple(terms.split())), catalogue_of({"a": "Title"}), text)
    assert why.terms == tuple(shown.split())
    assert why.text == f"shares {', '.join(shown.split())} with “Title”"


@pytest.mark.parametrize("term", ["rocket", "新闻", "서울", "บอ"])
def test_a_term_that_the_text_has_lost_is_shown_as_it_is(term):
    assert in_words(Reason("terms", 0, terms=(term,)), catalogue_of({"a": "Title"}), "").terms == (term,)


def test_lone_chinese_characters_are_no_reason():
    why = in_words(Reason("terms", 0, terms=("台", "布")), catalogue_of({"a": "Title"}), "平台发布新规")
    assert (why.terms, why.text) == ((), "shares some wording with “Title”")
