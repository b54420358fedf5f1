"""A small wiki, as an XML dump or behind stand-ins for the MediaWiki and Wikidata APIs.

A page is its wikitext, or a dict of wikitexts by the date of each revision.
"""

import re
from xml.sax.saxutils import escape, quoteattr

ADA = """{{Short description|English mathematician}}
{{Infobox person|name='''Boxed Name'''|image=[[File:Ada.png|thumb|'''Caption Name''']]}}
:''For the band, see [[Lovelace (band)]].''

'''Augusta Ada King''' ({{IPA|eida}}; born '''Byron'''), known as '''Ada Lovelace''', wrote on the
[[analytical Engine|engine]] of [[Babbage]].<ref>A '''footnote''' on punched cards.</ref>

== Life ==
She lived in [[London]], a '''Later Bold''' city. <!-- [[Hidden]] -->
[[Category:Mathematicians]] [[de:Ada Lovelace]]
"""
PAGES = {
    "Charles Babbage": "'''Charles Babbage''' called [[Ada Byron|the Enchantress of Numbers]] "
    "a friend. [[Ada Byron|She]] agreed; see [[Ada Byron|here]].",
    "Ada Lovelace": {
        "2005-01-01": "'''Ada Lovelace''' knew [[Charles Babbage]].",
        "2020-01-01": ADA,
    },
    "Lord Byron": {
        "2005-01-01": "'''Lord Byron''' was a poet.",
        "2020-01-01": "'''Lord Byron''' left [[Ada Lovelace|his daughter]], [[Ada Byron]],"
        " [[ada_Lovelace|Lovelace]] ([[Ada Lovelace|Click Here]],"
        " [[Ada Lovelace#Life|Early Years]], [[Ada Lovelace|London]],"
        " [[Ada Lovelace|Analytical Engine]]).",
    },
    "Analytical Engine": "The '''Analytical Engine''' was never built.",
    "London": "'''London''' is a city.",
    "Babbage": "#REDIRECT [[Charles Babbage]]",
    "Byron": "#REDIRECT [[Lord Byron]]",
    "Ada Byron": "#REDIRECT [[Ada Lovelace]]",
    "Countess of Lovelace": {"2019-01-01": "#REDIRECT [[Ada Lovelace]]"},
    "Note G": "#REDIRECT [[Ada Lovelace#Life]]",
    "Mercury": "'''Mercury''' may be:\n* [[Mercury (planet)]], the nearest to the [[Sun]]\n"
    "* [[Mercury (element)]], a metal\n{{disambiguation}}",
    "Mercury (planet)": "'''Mercury''' is the planet nearest to the Sun. It is small.",
    "Mercury (element)": "'''Mercury''' is a metal.",
    "Chicken": "#REDIRECT [[Egg]]",
    "Egg": "#REDIRECT [[Chicken]]",
    "Dangling": "#REDIRECT [[Nowhere]]",
}
ITEMS = {
    "Ada Lovelace": {
        "labels": {
            "mul": {"language": "mul", "value": "Ada Lovelace"},
            "ru": {"language": "ru", "value": "Ада Лавлейс"},
            "ja": {"language": "ja", "value": "エイダ・ラブレス"},
        },
        "aliases": {
            "en": [{"language": "en", "value": "Countess of Lovelace"}],
            "ru": [{"language": "ru", "value": "Августа Ада Кинг"}],
            "mul": [{"language": "mul", "value": "AAL"}],
        },
    }
}
_REDIRECT = re.compile(r"#\w+ \[\[([^#\]]+)#?([^\]]*)")
_LIST_LENGTH = 1


def revisions(page):
    dated = page if isinstance(page, dict) else {"2005-01-01": page}
    return {f"{day}T00:00:00Z": text for day, text in dated.items()}


def latest(page):
    return [*revisions(page).values()][-1]


def dump(pages=PAGES, language="en", namespaces=()):
    names = "".join(f"<namespace>{name}</namespace>" for name in namespaces)
    parts = [
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n<siteinfo>'
        f"<base>https://{language}.wikipedia.org/wiki/Main</base>"
        f"<namespaces>{names}</namespaces></siteinfo>\n"
    ]
    for title, page in pages.items():
        parts.append(f"<page><title>{escape(title)}</title><ns>{4 * (':' in title)}</ns>")
        if redirect := _REDIRECT.match(latest(page)):
            parts.append(f"<redirect title={quoteattr(redirect[1])}/>")
        for time, text in revisions(page).items():
            parts.append(f"<revision><timestamp>{time}</timestamp>")
            parts.append(f"<text>{escape(text)}</text></revision>")
        parts.append("</page>\n")
    return "".join([*parts, "</mediawiki>\n"]).encode()


def serve_wiki(server, workspace, pages=PAGES, language="en"):
    """Answer as Wikipedia and Wikidata do, and point a workspace at the server."""
    wiki = Wiki(pages, language)
    server[f"/{language}/api.php"] = wiki.answer
    server["/wikidata"] = wiki.items
    workspace.profiles.configure(
        contact="editor@example.org",
        wikipedia=server.url + "/{language}/api.php",
        wikidata=server.url + "/wikidata",
    )
    return wiki


class Wiki:
    def __init__(self, pages, language):
        self.pages = dict(pages)
        self._language = language

    def items(self, request):
        item, wanted = request.query["ids"], request.query["languages"].split("|")
        terms = {
            kind: {code: value for code, value in by_language.items() if code in wanted} or []
            for kind, by_language in ITEMS[[*ITEMS][int(item[1:])]].items()
        }
        return {"entities": {item: terms}}

    def answer(self, request):
        asked = request.query
        assert (asked["action"], asked["formatversion"]) == ("query", "2")
        if asked.get("meta") == "siteinfo":
            return {"query": {"namespaces": {"6": {"id": 6, "name": "File"}}}}
        if asked.get("list") == "search":
            hits = [title for title in self.pages if asked["srsearch"].lower() in title.lower()]
            return {"query": {"search": [{"ns": 0, "title": title} for title in hits]}}
        if asked.get("list") == "categorymembers":
            hits = [title for title in self.pages if asked["cmtitle"] in self._links(title)]
            return {"query": {"categorymembers": [{"ns": 0, "title": title} for title in hits]}}
        titles = asked["titles"].split("|")
        if len(titles) > (1 if "rvstart" in asked else 50):
            return {"error": {"code": "toomanyvalues", "info": "Too many values supplied."}}
        steps, ends = {}, set()
        for title in titles:
            path = []
            while "redirects" in asked and title not in path and (step := self._step(title)):
                path.append(title)
                steps[title] = {"from": title, "to": step[1]} | (
                    {"tofragment": step[2]} if step[2] else {}
                )
                title = step[1]
            ends |= {title} - set(path)
        reply = {"query": {"redirects": [*steps.values()]}}
        if ends:
            reply["query"]["pages"] = [self._page(title, asked, reply) for title in sorted(ends)]
        return reply

    def _step(self, title):
        return _REDIRECT.match(latest(self.pages.get(title, "")))

    def _links(self, title):
        found = re.findall(r"\[\[([^\]|#]+)", latest(self.pages[title]))
        return {link[0].upper() + link[1:].replace("_", " ") for link in found}

    def _page(self, title, asked, reply):
        if title not in self.pages:
            return {"ns": 0, "title": title, "missing": True}
        page, wanted = {"ns": 0, "title": title}, asked.get("prop", "").split("|")
        if "revisions" in wanted:
            dated = revisions(self.pages[title]).items()
            if texts := [text for time, text in dated if time <= asked.get("rvstart", "9")]:
                page["revisions"] = [{"slots": {"main": {"content": texts[-1]}}}]
        if "info" in wanted:
            path = title.replace(" ", "_")
            page["fullurl"] = f"https://{self._language}.wikipedia.org/wiki/{path}"
        if "pageprops" in wanted and "{{disambiguation}}" in latest(self.pages[title]):
            page["pageprops"] = {"disambiguation": ""}
        if "pageprops" in wanted and title in ITEMS:
            page["pageprops"] = {"wikibase_item": f"Q{[*ITEMS].index(title)}"}
        if "links" in wanted and (found := self._links(title) & {*asked["pltitles"].split("|")}):
            page["links"] = [{"ns": 0, "title": link} for link in found]
        if "redirects" in wanted:
            steps = ((other, self._step(other)) for other in self.pages)
            whole = [other for other, step in steps if step and step.groups() == (title, "")]
            page["redirects"] = _continued(whole, "rdcontinue", asked, reply)
        if "linkshere" in wanted:
            linking = [o for o in self.pages if title in self._links(o) and not self._step(o)]
            page["linkshere"] = _continued(linking, "lhcontinue", asked, reply)
        return page


def _continued(titles, key, asked, reply):
    start = int(asked.get(key, 0))
    if start + _LIST_LENGTH < len(titles):
        reply["continue"] = {key: str(start + _LIST_LENGTH), "continue": "||"}
    return [{"ns": 0, "title": title} for title in titles[start : start + _LIST_LENGTH]]
