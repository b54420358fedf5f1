from datetime import UTC, datetime

import pytest

from tests.support.samples import read_all


def message(number, body="Tide", *headers, sender="Ada Quill <Ada@town.test>"):
    opening = ["From ada@town.test Tue Feb 13 09:30:00 2024", f"Message-ID: <{number}@town.test>"]
    return "\n".join([*opening, f"From: {sender}", *headers, "", body, "", ""])


def test_a_list_with_threads(tmp_path):
    mbox = (
        message(1, "From here on\n>From there", "Subject: [sea] =?utf-8?q?Mar=C3=A9e?=",
                "Date: Tue, 13 Feb 2024 04:00:00 -0500 (EST)", "List-Id: Sea <sea.town.test>")
        + message(2, "Yes", "In-Reply-To: <1@town.test>", sender="bo at bay.test (Bø)")
        + message(3, "No", "In-Reply-To: <2@town.test>", "Reply-To: Cy <cy@bay.test>",
                  sender="'Cy' via Sea <sea@town.test>")
        + message(4, "Late", "References: <8@town.test>\n <9@town.test>")
    )  # fmt: skip
    (first, second, third, fourth), problems, _ = read_all(tmp_path / "list", mbox)
    assert (first.title, first.text, problems) == ("Marée", "From here on\nFrom there", [])
    assert (first.time, first.source) == (datetime(2024, 2, 13, 9, tzinfo=UTC), "sea.town.test")
    assert (second.time.minute, second.undated) == (30, False)
    assert [(each.author, each.account.name) for each in (first, second, third)] == [
        ("ada@town.test", "Ada Quill"),
        ("bo@bay.test", "Bø"),
        ("cy@bay.test", "Cy"),
    ]
    assert (third.reply_to, third.thread, first.thread) == (second.id, first.id, first.id)
    assert (fourth.reply_to, fourth.thread) == ("9@town.test", "8@town.test")


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("", "On Monday, Bo\n<bo@bay.test> wrote:\n> Theirs http://b.test\n\nMy words\n-- \nAda"),
        ("", "My words\n-----Original Message-----\nFrom: Bo\n\nTheirs http://b.test"),
        ("", f"> Theirs\nMy words\n{'_' * 47}\nsea mailing list\nhttp://town.test/sea"),
        ("Content-Type: text/html", "<blockquote><p>Theirs</p></blockquote><p>My <b>words</b>"),
        ("Content-Type: text/plain; format=flowed", "> So \n> Theirs\nMy \nwords"),
        ("Content-Transfer-Encoding: base64", "PiBUaGVpcnMKTXkgd29yZHM="),
        (
            "Content-Type: multipart/mixed; boundary=b",
            "--b\n\n> Theirs\nMy words\n--b\nContent-Disposition: attachment\n\nA file\n--b--",
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_quoted_text_is_told_from_the_authors_own(tmp_path, header, body, newline):
    mbox = message(1, body, *filter(None, [header])).replace("\n", newline)
    [found], *_ = read_all(tmp_path / "list", mbox)
    lines = found.text.splitlines()
    assert [line for line in lines if line and not line.startswith(">")] == ["My words"]
    assert "Theirs" in found.text
    assert found.links == ()


def test_a_single_message_in_a_legacy_encoding(tmp_path):
    text = message(1, "Прилив", "Content-Type: text/plain; charset=koi8-r").partition("\n")[2]
    [found], *_ = read_all(tmp_path / "one.eml", text.encode("koi8-r"))
    assert (found.text, found.undated) == ("Прилив", True)


def test_a_cut_list_tells_where(tmp_path):
    found, [problem], _ = read_all(tmp_path / "list", message(1) + message(2)[:60])
    assert (len(found), problem.line) == (1, 7)


@pytest.mark.parametrize(
    ("written", "is_used"), [("", False), ("View this online.", False), ("plain " * 30, True)]
)
def test_a_stub_gives_way_to_the_html_part(tmp_path, written, is_used):
    body = f"--b\n\n{written}\n--b\nContent-Type: text/html\n\n<p>{'rich ' * 30}\n--b--"
    mail = message(1, body, "Content-Type: multipart/alternative; boundary=b")
    [found], *_ = read_all(tmp_path / "list", mail)
    assert found.text.split() == ["plain" if is_used else "rich"] * 30
