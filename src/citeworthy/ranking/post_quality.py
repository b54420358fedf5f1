"""How well a post would serve as a quotation about a story, by its words alone.

The weights are rules of thumb: no labelled stream has posts that editors picked for an article.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log

from citeworthy.model.records import Article, Document, Tie
from citeworthy.text.analyser import terms_of
from citeworthy.text.languages import language_of
from citeworthy.text.passages import own_sentences

_READ = 3_000
_ARTICLES_READ = 5
_USUAL_TERMS, _ENOUGH_TERMS = 12, 20
_WHOLE_ARTICLE = 100
_SURE_SIMILARITY = 0.4
_HANDLE_OR_TAG = re.compile(r"(?<!\w)[@#]\w+")
# Bots post an article's first words, cut off; a manual repost is somebody else's words.
_SECOND_HAND = re.compile(r"(?:\.\.\.|…)\W{0,4}$|\b[RM]T\b|@\w+:")
_CHATTER = re.compile(
    r"[!?]{2}|[:;]-?[()DP](?!\w)|\b(?i:lol|lmao|omg|wtf|wow|smh|haha\w*|yep|phew)\b"
)
# A recap of the week is about much else, and no list reads well as a quotation.
_BULLET = re.compile("[•▪►➡✅✔☑🔹]")
_FIGURE = re.compile(r"\d")


def post_qualities(
    posts: Sequence[Document], ties: Sequence[Sequence[Tie]], articles: Sequence[Article]
) -> list[float]:
    """Log-odds to add to each post's. Around 0 is a plain remark that is clearly on the story.

    `ties` has what brought each post into the story. Its headline is the first article's title.
    """
    texts = [" ".join(each.text for each in own_sentences(post.text[:_READ])) for post in posts]
    languages = [language_of(post) for post in posts]
    stories = {language: _StoryTerms(articles, language) for language in set(languages)}
    said = [terms_of(_HANDLE_OR_TAG.sub(" ", t), n) for t, n in zip(texts, languages, strict=True)]
    phrases = [set(pairwise(terms)) for terms in said]
    spread = Counter(phrase for each in phrases for phrase in each)
    usage = Counter(term for each in said for term in set(each))
    qualities = []
    for place, post in enumerate(posts):
        story, terms, own = stories[languages[place]], set(said[place]), phrases[place]
        added: float = len(terms - story.headlines)
        if story.has_text and not post.title:
            # Words that neither the articles nor other posts use are as often noise as news.
            added -= 0.6 * sum(usage[term] == 1 for term in terms - story.all)
        quality = 1.3 * log((min(added, _ENOUGH_TERMS) + 0.5) / _USUAL_TERMS)
        if post.title:
            # A forum's posts are about their thread, and need only say something.
            qualities.append(min(quality, 0.0))
            continue
        repeated = sum(phrase in story.phrases or spread[phrase] > 2 for phrase in own)
        quality -= 2.5 * max(repeated / max(len(own), 1) - 0.3, 0.0)
        quality -= 1.5 * bool(_SECOND_HAND.search(texts[place]))
        quality -= 0.3 * max(len(_HANDLE_OR_TAG.findall(texts[place])) - 2, 0)
        quality -= 1.0 * (sum(map(str.isupper, texts[place])) > 0.4 * len(texts[place]))
        quality -= 0.8 * bool(_CHATTER.search(texts[place]))
        quality -= 1.0 * (len(_BULLET.findall(texts[place])) > 2)
        quality += 0.3 * bool(_FIGURE.search(texts[place]))
        quality += 0.12 * min(len(terms & story.all), 6)
        qualities.append(quality + story.relevance(terms, own, ties[place]))
    return qualities


class _StoryTerms:
    def __init__(self, articles: Sequence[Article], language: str) -> None:
        titles = [terms_of(each.title, language) for each in articles]
        texts = [terms_of(each.text[: 4 * _READ], language) for each in articles[:_ARTICLES_READ]]
        self.headline = set(titles[0]) if titles else set()
        self.headlines = {term for title in titles for term in title}
        self.headline_phrases = {phrase for title in titles for phrase in pairwise(title)}
        self.has_text = sum(map(len, texts)) >= _WHOLE_ARTICLE
        self.all = self.headlines.union(*texts)
        self.phrases = self.headline_phrases.union(*map(pairwise, texts))

    def relevance(
        self, terms: set[int], phrases: set[tuple[int, int]], ties: Sequence[Tie]
    ) -> float:
        """At most 0: how far it is in doubt that a post is about this story."""
        surest = max(ties, key=lambda tie: tie.strength, default=None)
        if surest is None or surest.how != "similar":
            return log(max(surest.strength, 0.1)) if surest else 0.0
        # Shared words also tie in posts on another bill or storm. Those lack the headline's.
        share = len(terms & self.headline) / max(len(self.headline), 1)
        doubt = 3.0 * max(0.75 - share, 0.0) + 1.0 * phrases.isdisjoint(self.headline_phrases)
        return 1.5 * log(min(max(surest.strength, 0.1) / _SURE_SIMILARITY, 1.0)) - doubt
