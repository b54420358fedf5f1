"""What the editor sees of a topic: its related terms, and whether a name had better be one."""

from collections import Counter, defaultdict

from citeworthy.model.records import Article, Document, Target
from citeworthy.store import Store
from citeworthy.text.languages import is_common_word

_TERMS_SHOWN = 30
_CHARACTERS_READ = 20_000
# What only one document says weighs little, and would crowd the list of a young topic.
_FEWEST_USES = 2
# Those of abstract nouns, as in "Battery Recycling". "Organization" and its like name bodies.
_SUBJECT_ENDINGS = ("ing", "ence", "ism", "ics", "ogy", "icy", "ety", "rates", "prices", "change")
_SHORTEST_SUBJECT = 5


def looks_like_topic(target: Target) -> bool:
    """Whether an entity's name is written as a subject is, and not as a proper name."""
    words = target.name.split() or [""]
    if target.kind != "entity" or target.variants or not words[-1].replace("-", "").isalpha():
        return False
    if len(words) > 1 and words[-1].islower():
        return True
    last = words[-1].lower()
    is_abstract = len(last) >= _SHORTEST_SUBJECT and last.endswith(_SUBJECT_ENDINGS)
    is_subject = words[-1].islower() or (is_abstract and len(words) > 1)
    return is_subject and all(map(is_common_word, words))


def related_words(store: Store, topic: Target) -> tuple[str, ...]:
    """A topic's main related terms, best first, each as the texts behind it mostly spell it.

    The history keeps only hashes, so that nothing of a deleted document stays readable there.
    """
    # Imported late: they need NumPy.
    from citeworthy.pipeline.preview import Preview
    from citeworthy.text.analyser import analyse
    from citeworthy.text.tokens import tokens

    with store.database.reading():
        topics = Preview(store).updated().stages.topics
        related = topics.related(topic.id)
        numbers = {sample.document for some in topics.samples(topic.id) for sample in some}
        texts: list[Document | Article] = list(store.documents.by_numbers(sorted(numbers)))
    texts += [Article(text=topic.description), Article(text=topic.reference), *topic.articles]
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    for text, analysis in zip(texts, analyse(texts), strict=True):
        words = tokens(text.title) + tokens(analysis.own_text[:_CHARACTERS_READ])
        for word, term in dict(zip(words, analysis.word_terms.tolist(), strict=False)).items():
            if term in related:
                spellings[term][word] += 1 if isinstance(text, Document) else _FEWEST_USES
    used = (spellings[term] for term in related if spellings[term].total() >= _FEWEST_USES)
    best = (counts.most_common(1)[0][0] for counts in used)
    return tuple(dict.fromkeys(best))[:_TERMS_SHOWN]
