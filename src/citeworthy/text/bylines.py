"""The names in a byline, and whether a post is by one of them."""

from collections.abc import Iterable

import regex

from citeworthy.model.records import Document
from citeworthy.text.folding import has_unspaced

_BETWEEN_NAMES = regex.compile(r"[,;/&|()]|\b(?:and|by)\b", regex.IGNORECASE)
_AGENCIES = {
    "Associated Press": "ap|ap news|apnews.com",
    "Reuters": "reuters.com|thomson reuters",
    "Agence France-Presse": "afp|agence france presse|afp.com",
    "Deutsche Presse-Agentur": "dpa",
    "The Canadian Press": "canadian press",
    "PA Media": "press association",
    "Australian Associated Press": "aap",
    "United Press International": "upi|upi.com",
    "Press Trust of India": "pti",
    "Austria Presse Agentur": "apa",
    "Anadolu Agency": "anadolu ajansı|aa.com.tr",
    "Bloomberg News": "bloomberg|bloomberg.com",
    "Kyodo News": "kyodo",
    "Xinhua News Agency": "xinhua",
    "Yonhap News Agency": "yonhap",
    **dict.fromkeys(("EFE", "ANSA", "TASS", "Interfax", "Europa Press", "Lusa", "IANS"), ""),
}
_AGENCY = {
    key: name for name, keys in _AGENCIES.items() for key in (name.lower(), *keys.split("|")) if key
}
_STAFF = regex.compile(
    r"(?:.* )?(?:staff|reporters?|correspondents?|editors?|writers?|columnist|contributors?"
    r"|newsroom|desk|agencies|agenturen|redaktion|r[ée]daction|redazione|redacci[oó]n)"
    r"|red\.?|admin(?:istrator)?|webmaster|unknown|anonymous|editorial(?: team)?|\d+",
    regex.IGNORECASE,
)
_ORGANISATION = regex.compile(
    r"\b(?:the|of|for|news|press|media|online|times|journal|gazette|magazine|daily|radio|tv|team"
    r"|board|council|committee|commission|department|ministry|office|agency|authority|association"
    r"|foundation|institute|university|cent(?:er|re)s?|society|organi[sz]ation|project|group"
    r"|notes|weekly|newsletter|digest|blog|podcast|service|network|company|labs?|inc|ltd|llc|gmbh)\b",
    regex.IGNORECASE,
)
_PERSON = regex.compile(r"(?:[\p{L}\p{M}'’.-]+,? ){1,5}[\p{L}\p{M}'’.-]+")
_ADDRESS = regex.compile(r"[(<]?(?:https?://\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+)[)>]?")
_BY = regex.compile(r"^(?:(?:written |posted |story )?by|par|por|(?-i:Von)(?= \S+ )):? ", regex.I)
_ROLE = regex.compile(r" \(.*\)$| (?:in|for|at) (?:[Tt]he )?\p{Lu}.*")
_AND = regex.compile(r",? (?:and|und|et|&) | ?[/|] ?|, ?|、", regex.IGNORECASE)
# These also stand within names, as in "José Ortega y Gasset", so a full name must follow.
# "En" and "i" are left out, since they also lead to a place: "en Nueva York".
_OTHER_AND = regex.compile(r" (?:y|e|och|og|ja|ve|и|і|και) (?=\p{Lu}\S* \p{Lu})")
_REST_OF_A_NAME = regex.compile(r"(?:\p{Lu}\.[ -]?)+|[JS]r\.?|I{2,3}|Ph\.?D\.?|MD")
_LONGEST_BYLINE = 5_000


def split_byline(byline: str) -> list[str]:
    """Each name once, without "By", addresses or places: `a@b.org (Ada Quill)` is Ada Quill."""
    names: list[str] = []
    for piece in byline[:_LONGEST_BYLINE].split(";"):
        piece = " ".join(_ADDRESS.sub(" ", piece).split())
        if piece.startswith("(") and piece.endswith(")"):
            piece = piece[1:-1]
        names += _listed(_BY.sub("", piece))
    return list(dict.fromkeys(name for name in names if any(map(str.isalnum, name))))


def is_person(name: str) -> bool:
    """Whether this looks like one person's full name."""
    if name.islower() or _ORGANISATION.search(name) or has_unspaced(name):
        return False
    return _PERSON.fullmatch(name) is not None


def is_staff(name: str) -> bool:
    """Whether this stands where no author is named, as "Staff writer" does."""
    return _STAFF.fullmatch(name) is not None


def agency_named(name: str) -> str:
    """The usual name of the news agency that this is, or ""."""
    return _AGENCY.get(name.lower().removeprefix("the ").removesuffix(" staff"), "")


def _listed(piece: str) -> list[str]:
    """The names in a list. "Quill, Ada" and "Ports and Harbours Board" are one name each."""
    names: list[str] = []
    for part in map(str.strip, _AND.split(_OTHER_AND.sub(", ", piece))):
        bare = _ROLE.sub("", part)
        if names and _REST_OF_A_NAME.fullmatch(part):
            names[-1] += f", {part}"
        elif part:
            names.append(bare if is_person(bare) or agency_named(bare) else part)
    is_list = names and (is_person(names[0]) or any(map(agency_named, names)) or "、" in piece)
    return names if is_list else [piece]


def names_of(document: Document) -> set[str]:
    """What its author goes by, in lower case and closed up: "Ada Quill" is "adaquill"."""
    account = document.account
    handles = [document.author, account.handle] if account else [document.author]
    # A handle may end in its server or domain, as "ada@example.org" and "ada.bsky.social" do.
    short = [regex.split(r"@|\.(?=\w+\.\w)", handle.lstrip("@"))[0] for handle in handles]
    return {_closed_up(name) for name in [*short, account.name if account else ""]} - {""}


def is_credited(document: Document, bylines: Iterable[str]) -> bool:
    """Whether a byline, which may list several people, gives the name or handle of its author."""
    credited = (_closed_up(name) for line in bylines for name in _BETWEEN_NAMES.split(line))
    return not names_of(document).isdisjoint(credited)


def _closed_up(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
