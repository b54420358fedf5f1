"""Which articles a story's name describes, in whatever order and form of its words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from citeworthy.model.records import Article, Document, Target
from citeworthy.text.analyser import Analysis, analyse

_SHARE = 0.66
_HEADLINES = 8
_NO_TIME = datetime.fromtimestamp(0, UTC)


class _Name(NamedTuple):
    story: str
    text: str
    terms: int


class StoryNames:
    """The names of the editor's stories that list no articles, indexed by their terms."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self._stories = [t for t in targets if t.kind == "story" and not t.articles]
        self._by_language: dict[str, dict[int, list[_Name]]] = {}

    def describing(self, article: Analysis) -> list[str]:
        """The stories whose names describe an article, the longest match first.

        Its opening holds two thirds of a name's terms, with one in the headline; or else all of
        them, with one in the first lines.
        """
        if not self._stories:
            return []
        index = self._index(article.language)
        found = Counter(n for term in article.opening.terms.tolist() for n in index.get(term, ()))
        headed, led = (
            {name for term in terms.tolist() for name in index.get(term, ())}
            for terms in (article.headline_terms, article.lead_terms)
        )
        fitting = (
            name
            for name in sorted(led, key=lambda name: (-found[name], name))
            if found[name] >= name.terms * (_SHARE if name in headed else 1)
        )
        return list(dict.fromkeys(name.story for name in fitting))

    def describes(self, story: str, articles: Sequence[Document | Article]) -> bool:
        """Whether a story's name describes a third of some articles, or is one's headline."""
        described = [each for each in analyse(articles) if story in self.describing(each)]
        return 3 * len(described) >= len(articles) or any(
            self._is_headline(story, each) for each in described
        )

    def _is_headline(self, story: str, article: Analysis) -> bool:
        index, terms = self._index(article.language), set(article.headline_terms.tolist())
        found = Counter(name for term in terms for name in index.get(term, ()))
        return any(
            name.story == story and count >= _SHARE * max(name.terms, len(terms))
            for name, count in found.items()
        )

    def _index(self, language: str) -> dict[int, list[_Name]]:
        # A name is too short to tell its language, so it is stemmed as the article is.
        if language not in self._by_language:
            index = self._by_language[language] = defaultdict(list)
            names = [(story.id, name) for story in self._stories for name in story.names]
            texts = (Document(id, _NO_TIME, "", name, lang=language) for id, name in names)
            for (id, name), analysis in zip(names, analyse(texts), strict=True):
                terms = analysis.opening.terms.tolist()
                for term in terms:
                    index[term].append(_Name(id, name, len(terms)))
        return self._by_language[language]


def by_headlines(story: Target, others: Sequence[Target]) -> list[Target]:
    """Other stories, those first whose headlines share the most, and the rarest, terms with one."""
    texts = [
        " ".join([*t.names, *(a.title for a in t.articles[:_HEADLINES])]) for t in (story, *others)
    ]
    own, *theirs = (set(a.bag.terms.tolist()) for a in analyse(Article(title=t) for t in texts))
    holders = Counter(term for terms in theirs for term in terms & own)
    shared = [sum(1 / holders[term] for term in terms & own) for terms in theirs]
    return [others[n] for n in sorted(range(len(others)), key=lambda n: -shared[n])]
