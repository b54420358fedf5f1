import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeworthy.text.urls import address_within, canonical_url, clean_url, site_of, urls_in

PAGE = "https://gazette.test/news/tide?id=7"


@pytest.mark.parametrize(
    "url",
    [
        "http://WWW.Gazette.test:80/news/tide/?id=7#comments",
        "https://gazette.test/news/%74ide?utm_source=rss&id=7&ref=home&fbclid=x",
        "https://m.gazette.test/news/tide?id=7&amp;utm_medium=feed",
        "https://amp.gazette.test/news/tide/amp/?id=7&amp=1",
        "https://gazette.test/amp/news/tide.amp?id=7&outputType=amp",
        "https://www.google.co.uk/amp/s/gazette.test/news/tide?id=7",
        "https://gazette-test.cdn.ampproject.org/c/s/gazette.test/news/tide/amp?id=7",
        "https://www.google.com/url?rct=j&url=https://gazette.test/news/tide%3Fid%3D7&ct=ga",
        "https://href.li/?https://l.facebook.com/l.php?u=https%3A%2F%2Fgazette.test/news/tide%3Fid%3D7",
    ],
)
def test_addresses_of_one_page(url):
    assert canonical_url(url) == PAGE
    assert site_of(url) == "gazette.test"


def test_other_pages_stay_apart():
    urls = [
        *(PAGE, PAGE + "1", PAGE.replace("tide", "Tide"), PAGE.replace(".test", ".test:81")),
        *(PAGE + "#!/2", f"https://share.test/?url={PAGE}", "https://gazette.test/amp"),
        *("https://gazette.test", "https://a.test/%E9", "https://a.test/%E8"),
    ]
    assert len(set(map(canonical_url, urls))) == len(urls)


def test_a_forum_post_has_one_address():
    posts = [
        "f.test/t/silt/553 f.test/t/553 f.test/t/553/1 f.test/t/2-tides/553/1/?u=ada#why",
        "f.test/t/silt/553/7 f.test/t/553/7?u=ada",
        "f.test/t/silt/553?page=2",
        "f.test/t/7",
        "f.test/talk/t/silt/553 f.test/talk/t/553",
        "f.test/d/553-silt f.test/d/553/1",
        "f.test/d/553-silt/7 f.test/d/553/7",
        "f.test/topic/553/silt f.test/topic/553/silt-survey/1",
        "f.test/topic/553/silt/7",
        "f.test/threads/silt.553/ f.test/threads/553 f.test/threads/renamed.553/page-1",
        "f.test/threads/silt.553/post-7 f.test/threads/silt.553/page-2#post-7 f.test/posts/7/",
        "f.test/viewtopic.php?f=2&t=553&sid=ab f.test/viewtopic.php?t=553",
        "f.test/viewtopic.php?t=553&start=20",
        "f.test/viewtopic.php?p=7#p7 f.test/viewtopic.php?t=553&start=20#p7",
        "f.test/index.php?topic=553.0 f.test/index.php?topic=553",
        "f.test/index.php?topic=553.msg7#msg7 f.test/index.php?msg=7",
        "old.reddit.com/r/tides/comments/ab1/silt/ redd.it/ab1 www.reddit.com/comments/ab1",
        "reddit.com/r/tides/comments/ab1/silt/c2/?context=3 reddit.com/comments/ab1/comment/c2",
        "stackoverflow.com/questions/5/silt stackoverflow.com/q/5/99",
        "stackoverflow.com/questions/5/silt/7#7 stackoverflow.com/a/7/99",
        "f.test/list/id@a.test/T/#u f.test/list/id@a.test/",
        "f.test/q/5/99",
        "f.test/q/5",
    ]
    forms = [{canonical_url(f"https://{url}") for url in post.split()} for post in posts]
    assert [each for each in forms if len(each) > 1] == []
    assert len(set().union(*forms)) == len(posts)
    assert all(canonical_url(url) == url for [url] in forms)


def test_an_address_within_another():
    assert address_within(f"https://mirror.test/url/{PAGE}") == PAGE
    assert address_within("https://r.test/L0/https:%2F%2Fa.test%2Fx/1/0100") == "https://a.test/x"
    assert address_within(f"https://share.test/?url={PAGE}") == address_within(PAGE) == ""


def test_a_clean_address_still_works_as_written():
    url = "http://www.gazette.test/News/?b=2&utm_source=x&a=%2F#part-2"
    assert clean_url(url) == "http://www.gazette.test/News/?b=2&a=%2F#part-2"


def test_addresses_in_text_lose_the_punctuation_after_them():
    text = "See https://a.test/x, (https://b.test/Tide_(song)) and <http://c.test/?q=1>."
    assert urls_in(text) == ["https://a.test/x", "https://b.test/Tide_(song)", "http://c.test/?q=1"]


@given(st.sampled_from(["", "http://", "https://a.test/", "http://["]), st.text())
def test_any_text_has_a_canonical_form(start, rest):
    assert isinstance(canonical_url(start + rest) + clean_url(start + rest), str)
