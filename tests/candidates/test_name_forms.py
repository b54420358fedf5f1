"""Names as people write them: inflected, prefixed, in another script or case, or cut short."""

import pytest

from citeworthy import Document, Target
from citeworthy.candidates.entities.finder import CandidateFinder
from citeworthy.text.declensions import DECLENSIONS
from citeworthy.text.folding import slug
from citeworthy.text.inflection import inflector
from tests.support.streams import at


def mentions(name, text, lang="", title="", **fields):
    finder = CandidateFinder([Target("t", "entity", name, **fields)])
    [found] = finder.find([Document("d", at(0), text, title, lang=lang)], [0.0])
    return [((title if m.in_title else text)[m.start : m.end], m.guess) for m in found.get("t", [])]


@pytest.mark.parametrize(
    ("lang", "name", "forms"),
    [
        ("ru", "Лев Толстой", "Льва Толстого, Львом Толстым"),
        ("ru", "Нижний Новгород", "Нижнем Новгороде"),
        ("ru", "Государственная дума", "Государственной думы, государственную думу"),
        ("ru", "МИД", "МИДа"),
        ("ru", "Нью-Йорк", "Нью-Йорке"),
        ("uk", "Київ", "Києві, Києва"),
        ("uk", "Тарас Шевченко", "Тараса Шевченка, Тарасові Шевченку"),
        ("pl", "Paweł Adamek", "Pawła Adamka, Pawłem Adamkiem"),
        ("pl", "Unia Europejska", "Unii Europejskiej, Unią Europejską"),
        ("pl", "John F. Kennedy", "Johna F. Kennedy"),
        ("cs", "Václav Havel", "Václava Havla, Václavu Havlovi"),
        ("cs", "Praha", "Praze, Prahou"),
        ("cs", "Spojené státy", "Spojených státech, Spojeným státům"),
        ("bg", "Европейски съюз", "Европейският съюз"),
        ("az", "Bakı", "Bakıda, Bakının"),
        ("is", "Bandaríkin", "Bandaríkjunum"),
        ("sk", "Bratislava", "Bratislave"),
        ("hr", "Rijeka", "Rijeci, Rijekom"),
        ("sr", "Београд", "Београду"),
        ("lt", "Vilnius", "Vilniuje, Vilniaus"),
        ("lv", "Rīga", "Rīgas, Rīgā"),
        ("el", "Νίκος Καζαντζάκης", "Νίκου Καζαντζάκη"),
        ("fi", "Kaisa Mäkinen", "Kaisa Mäkisen, Kaisa Mäkistä, Kaisa Mäkiselle"),
        ("fi", "Helsinki", "Helsingissä, Helsinkiin"),
        ("et", "Tallinn", "Tallinnas"),
        ("hu", "Budapest", "Budapesten, Budapestről, Budapesttel"),
        ("tr", "Avrupa Birliği", "Avrupa Birliğinden"),
        ("de", "Deutsche Bahn", "Deutschen Bahn"),
        ("sv", "Astrid Lindgren", "Astrid Lindgrens"),
        ("is", "Ólafur Jónsson", "Ólafs Jónssonar, Ólafi Jónsson"),
        ("ka", "თბილისი", "თბილისში"),
        ("bn", "ঢাকা", "ঢাকার, ঢাকায়"),
        ("ar", "الأمم المتحدة", "للأمم المتحدة, وبالأمم المتحدة, الامم المتحدة"),
        ("he", "האיחוד האירופי", "באיחוד האירופי, והאיחוד האירופי"),
        ("zh", "台湾积体电路", "臺灣積體電路, 台灣積體電路"),
        ("he", 'צה"ל', "צה״ל"),
        ("ar", "أسامة حمزة", "اسامه حمزه"),
        ("fa", "علی کریمی", "علي كريمي"),
        ("hi", "ज़ाकिर ख़ान", "जाकिर खान"),
        ("am", "ኢትዮጵያ", "በኢትዮጵያ, የኢትዮጵያ"),
        ("kn", "ಬೆಂಗಳೂರು", "ಬೆಂಗಳೂರಿನಲ್ಲಿ, ಬೆಂಗಳೂರಿಗೆ"),
        ("ml", "കൊച്ചി", "കൊച്ചിയിൽ, കൊച്ചിയുടെ"),
        ("uz", "Toshkent", "Toshkentda, Toshkentning"),
        ("ky", "Бишкек", "Бишкекте, Бишкектин"),
        ("zh", "張愛玲", "张爱玲"),
        ("en", "NOKIA", "Nokia"),
    ],
)
def test_a_form_of_a_name_counts_as_the_full_name(lang, name, forms):
    for form in forms.split(", "):
        assert mentions(name, f"1 {form}, 2", lang) == [(form, "")]


@pytest.mark.parametrize(
    ("lang", "name", "text"),
    [
        ("ru", "Иван", "Иванов"),
        ("ru", "Большой театр", "Большого. Театра"),
        ("ru", "Роман", "автор романа"),
        ("fi", "Kori", "Korean"),
        ("tr", "Emin", "Emine"),
        ("de", "Bauer", "Bauen"),
        ("en", "Martin", "Martina"),
        ("es", "Daniel", "Daniela"),
        ("he", "דן", "לדן"),
        ("en", "WHO", "Who knows"),
    ],
)
def test_another_word_is_no_form_of_a_name(lang, name, text):
    assert mentions(name, text, lang) == []


def test_a_korean_particle_may_follow_a_name():
    assert mentions("한빛전자", "한빛전자는 어제 한빛전자에서") == [("한빛전자", "")] * 2


def test_the_language_is_detected_and_an_inflected_surname_stays_weak():
    text = "Rada miasta podziękowała wczoraj Ewie Zarębskiej. Zarębską zastąpi jej rywal."
    assert mentions("Ewa Zarębska", text) == [("Ewie Zarębskiej", ""), ("Zarębską", "surname")]


def test_capitals_that_are_a_word_or_whose_spelling_is_banned_stay_capitals():
    assert mentions("SWIFT", "Swift sang") == [("Swift", "form")]
    assert mentions("KIA", "a new Kia") == [("Kia", "form")]
    assert mentions("NOKIA", "Nokia", banned=("Nokia",)) == []


def test_a_rare_first_name_alone_is_a_weak_match():
    assert mentions("Oprah Winfrey", "Fans met Oprah today.") == [("Oprah", "forename")]
    assert mentions("Oprah Winfrey", "", title="Oprah Opens A School") == [("Oprah", "forename")]
    assert mentions("Oprah Winfrey", "Oprah Quill and Oprah van Dam met.") == []
    assert mentions("Baltic Sea", "Snow fell on the Baltic coast.") == []
    assert mentions("John Quill", "Fans met John today.") == []


@pytest.mark.parametrize("language", DECLENSIONS)
def test_each_languages_tables_can_be_read(language):
    assert inflector(language).bases("", is_first=True, is_alone=False) == set()


def test_a_name_with_a_prefix_scores_about_as_the_bare_one(workspace):
    texts = {"bare": "חברת גלנטק פתחה מפעל חדש בצפון.", "joined": "העובדים בגלנטק פתחו מפעל בצפון."}
    workspace.add([Target("t", "entity", "גלנטק")])
    workspace.add(Document(id, at(0), text) for id, text in texts.items())
    scores = {entry.document.id: entry.score for entry in workspace.inbox()}
    assert scores["joined"] > 0.6 * scores["bare"]


def test_an_id_keeps_the_letters_that_only_matching_takes_alike():
    assert slug("علی کریمی") == "علی-کریمی"
