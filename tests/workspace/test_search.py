from citeworthy.model.records import Account
from tests.support.streams import ADA, doc


def test_search_folds_letters_and_finds_an_author_as_shown(workspace):
    written = "Tromsø Łódź Đakovo Straße Ærø œuvre Þórður Ħamrun Iğdır ёлка"
    written += " Άγιος Αθήνα مُحَمَّد أسامة کریمی"
    account = Account("Søren Marlin 林海", "marlin.example.social")
    post = doc(1, f"Ada Quill {written} {written.upper()}", author="did:plc:1", account=account)
    workspace.add([ADA, post, doc(2, "Ada Quill stayed")])
    plain = "tromso lodz dakovo strasse aero oeuvre thordur hamrun igdir елка"
    plain += " αγιος ΑΘΗΝΑ محمد اسامه كريمي"
    for query in (written, written.upper(), plain, '"soren marlin"', "@marlin.example", "林海"):
        assert [entry.document.id for entry in workspace.inbox(search=query)] == ["1"], query
