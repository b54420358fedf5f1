import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeworthy.text.urls import canonical_url, clean_url, site_of, urls_in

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


def test_a_clean_address_still_works_as_written():
    url = "http://www.gazette.test/News/?b=2&utm_source=x&a=%2F#part-2"
    assert clean_url(url) == "http://www.gazette.test/News/?b=2&a=%2F#part-2"


def test_addresses_in_text_lose_the_punctuation_after_them():
    text = "See https://a.test/x, (https://b.test/Tide_(song)) and <http://c.test/?q=1>."
    assert urls_in(text) == ["https://a.test/x", "https://b.test/Tide_(song)", "http://c.test/?q=1"]


@given(st.sampled_from(["", "http://", "https://a.test/", "http://["]), st.text())
def test_any_text_has_a_canonical_form(start, rest):
    assert isinstance(canonical_url(start + rest) + clean_url(start + rest), str)
