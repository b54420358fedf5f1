"""Headlines that some format would take for markup."""

TITLES = [
    "Zoë & “Ada” in 東京",
    "Quay | b = {{Reflist}} }} [[Port Selm]] ]",
    "</ref> <b>bold</b> <!-- open <nowiki> &amp; &#91;",
    "''Italic'' ~~~~ __NOTOC__ {{subst:CURRENTYEAR}} -{x}-",
    "* See https://b.example/x and mailto:kim@b.example",
    "ISBN 978-0-306-40615-7 and RFC 2616 =",
]


def url_of(number):
    return f"https://a.example/{number}?a=1&b=2"
