"""Profiles from the APIs of Wikipedia and Wikidata."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from citeworthy.connectors.http.client import Client
from citeworthy.connectors.wiki.mediawiki import Api, Page, leading
from citeworthy.formats.wiki.names import Sightings, is_name
from citeworthy.formats.wiki.profiles import build_target
from citeworthy.formats.wiki.titles import normal_title, unqualified
from citeworthy.formats.wiki.wikitext import (
    Article,
    Markup,
    is_disambiguation,
    plain_name,
    redirect_in,
)
from citeworthy.model.clock import wall_clock
from citeworthy.model.errors import InputError, NetworkError, NotFoundError
from citeworthy.model.pages import PageVersion
from citeworthy.model.profiles import AmbiguousError, Built, Choice, Origin, Services
from citeworthy.text.folding import fold

_CONTENT = {"rvprop": "content|timestamp", "rvslots": "main"}
_LISTS_OF_LINKS = 2
_OWN_TITLES_BYTES = 700
_OUTGOING_CHECKED = 200
_PAGES_READ = 50
# Each old revision takes a request of its own.
_OLD_PAGES_READ = 20
# Wikidata's code for the language of an edition, where the two differ.
_LANGUAGES = {"simple": "en", "no": "nb", "als": "gsw", "zh-yue": "yue", "zh-min-nan": "nan"}


class _Term(Struct):
    value: str


class _Item(Struct):
    # PHP writes an empty map as [].
    labels: dict[str, _Term] | tuple[()] = ()
    aliases: dict[str, list[_Term]] | tuple[()] = ()

    def labels_in(self, languages: Sequence[str]) -> list[str]:
        labels = self.labels or {}
        return [labels[code].value for code in languages if code in labels]

    def aliases_in(self, languages: Sequence[str]) -> list[str]:
        aliases = self.aliases or {}
        return [term.value for code in languages for term in aliases.get(code, ())]


class _Items(Struct):
    entities: dict[str, _Item] = {}


class Wikipedia:
    """One language edition, as it is now or `as_of` a time."""

    def __init__(
        self,
        client: Client,
        services: Services,
        language: str,
        as_of: datetime | None,
        reading_languages: Sequence[str] = (),
    ) -> None:
        address = services.wikipedia.replace("{language}", language)
        self._api = Api(client, f"Wikipedia ({language})", address)
        # Wikidata's lag includes its query service's. That lasts minutes, and only edits add to it.
        self._wikidata = Api(client, "Wikidata", services.wikidata, maxlag=False)
        self._language = language
        self._as_of = as_of
        # Today's names in other languages may be later than `as_of`, and no old text can tell.
        self._reading_languages = () if as_of else reading_languages

    def profile(self, title: str) -> Built:
        """The profile of an article. Raises NotFoundError, AmbiguousError or NetworkError."""
        page = self._find(title)
        version = self._own_version(page)
        article = self._markup.article(version.text)
        seen = Sightings(page.title, article.bold, self._redirects(page.title))
        own_titles = leading([page.title, *seen.redirects], _OWN_TITLES_BYTES)
        outgoing, mutual = self._outgoing(own_titles, article.links)
        # Asked apart, since the titles of one request share its limit.
        incoming = [*dict.fromkeys(self._incoming(own_titles[:1]) + self._incoming(own_titles[1:]))]
        mutual |= set(outgoing).intersection(incoming)
        closest = [other for other in outgoing if other in mutual]
        links = self._read_links(seen, closest, [each for each in incoming if each not in mutual])
        self._add_wikidata(seen, page.pageprops.get("wikibase_item"))
        self._mark_taken(seen)
        if self._as_of:
            # The lists are today's, so only what the old revisions bear out is kept.
            mutual, incoming = mutual & links.keys(), []
            _keep_names_in_use(seen, article)
        elif page.description:
            article = replace(article, description=page.description)
        target = build_target(
            article,
            seen,
            url=page.fullurl,
            outgoing=outgoing,
            incoming=[*(other for other, _ in links.most_common()), *incoming],
            mutual=mutual,
        )
        return Built(target, Origin(page.title, self._language, self._as_of), version)

    @cached_property
    def _markup(self) -> Markup:
        [site] = self._api.query(1, meta="siteinfo", siprop="namespaces|namespacealiases")
        names = [namespace.name for namespace in site.namespaces.values()]
        return Markup(names + [each.alias for each in site.namespacealiases])

    def _find(self, title: str, *, may_search: bool = True) -> Page:
        [result] = self._api.query(
            1,
            titles=title,
            redirects=1,
            converttitles=1,
            prop="revisions|pageprops|info|description",
            inprop="url",
            ppprop="disambiguation|wikibase_item",
            **_CONTENT,
        )
        if (end := result.followed(title)) is None:
            raise InputError(f"{title!r} is a redirect that goes round in a loop")
        page = result.pages[0] if result.pages else Page(end, missing=True)
        if page.missing and may_search and not result.redirects:
            return self._find(self._search(title), may_search=False)
        if page.missing or page.invalid or page.ns:
            raise self._missing(end)
        # Only a wiki with the Disambiguator extension marks such pages itself.
        if "disambiguation" in page.pageprops or is_disambiguation(page.wikitext or ""):
            choices = self._markup.choices(page.wikitext or "")
            raise AmbiguousError(f"{title!r} has several meanings", choices)
        if any(step.tofragment for step in result.redirects):
            choices = [Choice(page.title, page.description)]
            raise AmbiguousError(f"{title!r} is only a section of another article", choices)
        return page

    def _search(self, title: str) -> str:
        """The title that differs from this one only in capitals or accents."""
        [result] = self._api.query(1, list="search", srsearch=title, srprop="", srlimit=10)
        same = [hit.title for hit in result.search if fold(hit.title) == fold(title)]
        if len(same) == 1:
            return same[0]
        if result.search:
            raise AmbiguousError(
                str(self._missing(title)), [Choice(h.title) for h in result.search]
            )
        raise self._missing(title)

    def _missing(self, title: str) -> NotFoundError:
        return NotFoundError(f"Wikipedia ({self._language}) has no article {title!r}")

    def _own_version(self, page: Page) -> PageVersion:
        if self._as_of is None:
            if (version := page.version(wall_clock.utc())) is None:
                raise NetworkError(f"Wikipedia sent no text for {page.title!r}")
            return version
        version = self._old_version(page.title, self._as_of)
        day = f"{self._as_of:%Y-%m-%d}"
        if version is None:
            raise NotFoundError(f"{page.title!r} did not exist on {day}, or that text is hidden")
        if redirect := redirect_in(version.text, marked=True):
            raise NotFoundError(f"on {day}, {page.title!r} only redirected to {redirect[0]!r}")
        return version

    def _old_version(self, title: str, as_of: datetime) -> PageVersion | None:
        start = as_of.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        [result] = self._api.query(
            1, titles=title, prop="revisions", rvlimit=1, rvdir="older", rvstart=start, **_CONTENT
        )
        return result.pages[0].version(as_of) if result.pages else None

    def _redirects(self, title: str) -> list[str]:
        results = self._api.query(
            _LISTS_OF_LINKS,
            titles=title,
            prop="redirects",
            rdnamespace=0,
            rdshow="!fragment",
            rdlimit="max",
        )
        found = [each.title for result in results for p in result.pages for each in p.redirects]
        return sorted(found, key=lambda each: (len(each), each))

    def _incoming(self, titles: Sequence[str]) -> list[str]:
        results = self._api.query(
            _LISTS_OF_LINKS if titles else 0,
            titles="|".join(titles),
            prop="linkshere",
            lhnamespace=0,
            lhshow="!redirect",
            lhlimit="max",
        )
        return [each.title for result in results for p in result.pages for each in p.linkshere]

    def _outgoing(self, own: Sequence[str], links: Sequence[str]) -> tuple[list[str], set[str]]:
        """The linked articles, past any redirects, and those among them that link back."""
        ends = {link: link for link in links}
        mutual = set()
        checked = list(ends)[:_OUTGOING_CHECKED]
        asked = {"prop": "links", "pltitles": "|".join(own), "pllimit": "max", "redirects": 1}
        for result in self._api.about(checked, **asked):
            ends |= {
                link: end for link in checked if (end := result.followed(link) or link) != link
            }
            mutual |= {page.title for page in result.pages if page.links}
        return list(dict.fromkeys(ends.values())), mutual - set(own)

    def _read_links(self, seen: Sightings, closest: list[str], others: list[str]) -> Counter[str]:
        """Note the anchors in a sample of the linking pages, and count each page's links."""
        most = _OLD_PAGES_READ if self._as_of else _PAGES_READ
        sample = closest[: max(most // 2, most - len(others))]
        # They come oldest first, so the head of the list is no fair sample.
        room = min(most - len(sample), len(others))
        sample += [others[place * len(others) // room] for place in range(room)]
        own_titles = {seen.title, *seen.redirects}
        links: Counter[str] = Counter()
        for source, wikitext in self._wikitexts(sample):
            anchors = [plain_name(a) for to, a in self._markup.links(wikitext) if to in own_titles]
            if anchors and source != seen.title and not is_disambiguation(wikitext):
                links[source] = len(anchors)
                seen.anchors.update(sorted(set(anchors) - {""}))
        return links

    def _wikitexts(self, titles: list[str]) -> Iterator[tuple[str, str]]:
        if self._as_of:
            for title in titles:
                version = self._old_version(title, self._as_of)
                yield title, version.text if version else ""
        else:
            for result in self._api.about(titles, prop="revisions", **_CONTENT):
                yield from ((page.title, page.wikitext or "") for page in result.pages)

    def _add_wikidata(self, seen: Sightings, item: str | None) -> None:
        if item is None:
            return
        # A name that all languages share may be stored only under "mul".
        languages = [_LANGUAGES.get(self._language, self._language), "mul"]
        read = (each.lower().replace("_", "-") for each in self._reading_languages)
        foreign = [code for each in read if (code := _LANGUAGES.get(each, each)) not in languages]
        items = self._wikidata.call(
            _Items,
            action="wbgetentities",
            ids=item,
            props="labels|aliases",
            languages="|".join([*languages, *foreign]),
        )
        for found in items.entities.values():
            seen.labels += found.labels_in(languages)
            seen.aliases += found.aliases_in(languages)
            seen.foreign_labels += found.labels_in(foreign)
            seen.foreign_aliases += found.aliases_in(foreign)

    def _mark_taken(self, seen: Sightings) -> None:
        names = [*seen.bold, *seen.labels, *(anchor for anchor, _ in seen.anchors.most_common(100))]
        titles = sorted(set(map(normal_title, filter(is_name, names))) - {seen.title})
        for result in self._api.about(titles, redirects=1):
            others = {page.title for page in result.pages if not page.missing} - {seen.title}
            seen.taken |= {title for title in titles if result.followed(title) in others}


def _keep_names_in_use(seen: Sightings, article: Article) -> None:
    """Drop today's redirects and Wikidata names unless the old texts hold them."""
    written = fold(" ".join([article.text, *seen.anchors]))
    seen.redirects, seen.labels, seen.aliases = (
        [name for name in names if fold(unqualified(name)) in written]
        for names in (seen.redirects, seen.labels, seen.aliases)
    )
