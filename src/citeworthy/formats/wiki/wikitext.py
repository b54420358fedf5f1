"""What a page's wikitext says: its links, bold names, plain text and choices."""

import html
import re
from collections.abc import Iterable, Iterator

import mwparserfromhell
from msgspec import Struct
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from citeworthy.formats.wiki.titles import normal_title
from citeworthy.model.errors import InputError
from citeworthy.model.profiles import Choice
from citeworthy.text.passages import opening
from citeworthy.text.sentences import sentence_spans
from citeworthy.text.urls import urls_in

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Letters after the brackets are part of the link: [[anarchist]]s.
_LINK = re.compile(r"\[\[([^\[\]{}|<>\n]{1,300})(?:\|([^\[\]{}\n]{0,300}))?\]\]([a-zß-ÿа-яё]*)")
_REDIRECT = re.compile(r"\s*[#＃](\w+)\s*(?::\s*)?\[\[([^\[\]|\n]{1,300})")
_TAG = re.compile(r"<[^<>]*>")
_QUOTES = re.compile(r"''+")
_BOLD = re.compile(r"'''+(.{1,300}?)'''(?!')")
_SWITCH = re.compile(r"__[A-Z_]{3,30}__")
# What is left of a bracket that held only a template, such as a pronunciation.
EMPTY_BRACKET = re.compile(r" ?[(（][ ,;]*[)）]|(?<=[(（])[ ,;]+")
_SHORT_DESCRIPTION = re.compile(r"(?i)\{\{\s*short description\s*\|(?:1=)?([^{}|]{1,300})")
_MEDIA_FILE = re.compile(r"(?i):.*\.(?:jpe?g|png|svg|gif|tiff?|og[agv]|web[mp]|pdf)$")
_OTHER_WIKI = re.compile(r":?[a-z-]+:")
_CANONICAL_NAMESPACES = (
    *("category", "file", "image", "media", "help", "portal", "special", "talk", "template"),
    *("user", "wikipedia", "wp", "wikt", "wiktionary", "wikisource", "wikiquote", "commons"),
)
_NOT_PROSE = frozenset(
    ("ref", "references", "table", "gallery", "math", "timeline", "imagemap", "score", "sup")
)
_INLINE_TEMPLATE = re.compile(r"(?i)lang(?:x|-[\w-]+)?|nowrap|nobr|transl(?:iteration)?|small")
_SIGNS = {"nbsp": " ", "ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "'s": "’s"}
# A dump has no page properties, so these pages are known by the templates of the large editions.
_DISAMBIGUATION = re.compile(
    r"(?i)__DISAMBIG__|\{\{\s*(?:(?:[\w-]+ ){0,3}(?<!italic )disambiguation|disambig?|dab|hndis"
    r"|geodis|begriffsklärung|homonymie|desambiguaci[oó]n?|desambiguação|disambigua|dp|dpintro"
    r"|ujednoznacznienie|förgrening|täsmennyssivu|rozcestník|неоднозначность|многозначность"
    r"|aimai|曖昧さ回避|消歧义|消歧義|동음이의|توضيح)\s*[|}]"
)
_BRACKETS = (("{{", "}}"), ("[[", "]]"), ("<ref>", "</ref>"))
_MOST_UNCLOSED = 200
# A link as it stands in wikitext ends where a template's parameter does.
_WITHOUT_MARKUP = str.maketrans("|{}[]", "     ")
_OPENING = 20_000
MOST_CHOICES = 100


class Article(Struct, frozen=True):
    """An article, read. `bold` are the names in its first paragraph; `links` are in order."""

    bold: list[str]
    links: list[str]
    text: str
    description: str


def parse_wikitext(wikitext: str) -> Wikicode:
    """A page's nodes. Raises InputError if parsing would take quadratic time."""
    # The parser reads to the end of the page for each of these that is left open.
    if sum(max(0, wikitext.count(a) - wikitext.count(b)) for a, b in _BRACKETS) > _MOST_UNCLOSED:
        raise InputError(f"over {_MOST_UNCLOSED} templates, links or footnotes are never closed")
    # Quotes stay as text, since the parser loses its way in pages that leave one open.
    return mwparserfromhell.parse(wikitext, skip_style_tags=True)


def external_links(wikitext: str) -> list[str]:
    """Every web address in a page, outside its comments."""
    return urls_in(_COMMENT.sub("", wikitext).translate(_WITHOUT_MARKUP))


def redirect_in(wikitext: str, *, marked: bool = False) -> tuple[str, bool] | None:
    """Where a redirect leads, and whether to a section. A `marked` one may be in any language."""
    match = _REDIRECT.match(wikitext)
    if match is None or not (marked or match[1].upper() == "REDIRECT"):
        return None
    return normal_title(match[2]), "#" in html.unescape(match[2])


def is_disambiguation(wikitext: str) -> bool:
    """Whether a page only lists the meanings of a name."""
    return _DISAMBIGUATION.search(wikitext) is not None


class Markup:
    """The wikitext of one wiki, whose `namespaces` tell articles from files and categories."""

    def __init__(self, namespaces: Iterable[str] = ()) -> None:
        self._namespaces = {name.casefold() for name in (*namespaces, *_CANONICAL_NAMESPACES)}

    def links(self, wikitext: str) -> Iterator[tuple[str, str]]:
        """The title and anchor of each link to an article. A link to a section has no anchor.

        This runs on every page of a dump, where a full parse would take days.
        """
        for written, label, trail in _LINK.findall(_COMMENT.sub("", wikitext)):
            if self._is_article(written) and (title := normal_title(written)):
                yield title, "" if "#" in written else (label or written) + trail

    def article(self, wikitext: str) -> Article:
        """Read a whole page."""
        # Quotes stay as text, since the parser loses its way in pages that leave one open.
        marked = self._prose(mwparserfromhell.parse(wikitext, skip_style_tags=True))
        paragraphs = [
            each for each in re.split(r"\n\s*\n", marked) if each.strip() and each[0] != ":"
        ]
        lead = next((each for each in paragraphs[:3] if _BOLD.search(each)), "")
        text = "\n\n".join(filter(None, map(_tidy, paragraphs)))
        places: dict[str, int] = {}
        for title, anchor in self.links(wikitext):
            if places.get(title, -1) < 0:
                places[title] = text.find(plain_name(anchor) or title, 0, _OPENING)
        return Article(
            bold=bold_names(lead),
            # Boxes and notes come first in the source, but the prose says what matters most.
            links=sorted(places, key=lambda title: (places[title] < 0, places[title])),
            text=text,
            description=description_in(wikitext, _tidy(lead) or text),
        )

    def choices(self, wikitext: str) -> list[Choice]:
        """The first article on each line of a disambiguation page's lists."""
        found: dict[str, Choice] = {}
        for line in wikitext.splitlines():
            link = next(self.links(line), None) if line.startswith(("*", "#")) else None
            if link and link[0] not in found and len(found) < MOST_CHOICES:
                said = _tidy(self._prose(mwparserfromhell.parse(line, skip_style_tags=True)))
                rest = said.removeprefix(plain_name(link[1])).lstrip(" ,:–—-")
                found[link[0]] = Choice(link[0], opening(rest, 150))
        return list(found.values())

    def _is_article(self, written: str) -> bool:
        if ":" not in written:
            return True
        prefix = normal_title(written).partition(":")[0].strip().casefold()
        return not (
            prefix in self._namespaces or _OTHER_WIKI.match(written) or _MEDIA_FILE.search(written)
        )

    def _prose(self, code: Wikicode) -> str:
        return "".join(map(self.shown, code.nodes))

    def shown(self, node: nodes.Node) -> str:
        """The prose that a reader sees of one node, still with its bold and italic marks."""
        match node:
            case nodes.Text():
                return str(node)
            case nodes.HTMLEntity():
                return str(node.normalize())
            case nodes.Heading():
                return f"\n\n{self._prose(node.title)}\n\n"
            case nodes.Wikilink() if self._is_article(str(node.title)):
                return self._prose(node.text or node.title)
            case nodes.ExternalLink() if node.title:
                return self._prose(node.title)
            case nodes.Tag() if node.wiki_markup == ":":
                return ":"
            case nodes.Tag() if str(node.tag).lower() not in _NOT_PROSE:
                return self._prose(node.contents) if node.contents else " "
            case nodes.Template():
                return self._template_text(node)
        return ""

    def _template_text(self, template: nodes.Template) -> str:
        """Most templates are boxes and notes, but a few wrap the very name in the lead."""
        name = str(template.name).strip()
        given = [parameter.value for parameter in template.params if not parameter.showkey]
        if given and _INLINE_TEMPLATE.fullmatch(name):
            return self._prose(given[-1])
        if given and name.lower() == "nihongo":
            return self._prose(given[0])
        if len(given) > 1 and name.lower() in ("convert", "cvt"):
            is_range = str(given[1]).strip() in ("to", "-", "–", "and", "by", "x")
            return " ".join(self._prose(each).strip() for each in given[: 4 if is_range else 2])
        if given and name.lower() == "as of":
            return f"{'as' if template.has('lc') else 'As'} of {self._prose(given[0])}"
        return _SIGNS.get(name.lower(), "")


def plain_name(wikitext: str) -> str:
    """An anchor or a bold name without its markup."""
    bare = html.unescape(_TAG.sub(" ", _QUOTES.sub("", wikitext)))
    return " ".join(bare.replace("_", " ").split()).strip(" ,;:")


def bold_names(lead: str) -> list[str]:
    """The names that a paragraph sets in bold."""
    return [plain_name(bold[1]) for bold in _BOLD.finditer(lead) if not _splits_word(bold)]


def _splits_word(bold: re.Match[str]) -> bool:
    """Whether bold type only picks out the letters of an acronym."""
    around = bold.string[bold.start() - 1 : bold.start()] + bold.string[bold.end() :][:1]
    return any(letter.islower() for letter in around)


def _tidy(paragraph: str) -> str:
    spaced = " ".join(_SWITCH.sub("", _QUOTES.sub("", paragraph)).split())
    return EMPTY_BRACKET.sub("", spaced)


def description_in(wikitext: str, lead: str) -> str:
    """A page's short description, or else the first sentence of its lead."""
    short = _SHORT_DESCRIPTION.search(wikitext)
    if short and short[1].strip().lower() != "none":
        return plain_name(short[1])
    _, end = next(sentence_spans(lead), (0, 0))
    return opening(lead[:end], 300)
