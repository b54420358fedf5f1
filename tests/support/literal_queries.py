"""What a query means, spelt out for one document at a time."""

from citeworthy.text.folding import fold
from citeworthy.text.languages import language_of
from citeworthy.text.queries.syntax import And, Filter, Near, Not, Or
from citeworthy.text.tokens import positional_tokens
from citeworthy.text.urls import site_and_path


def holds(query, document):
    if isinstance(query, Not):
        return not holds(query.clause, document)
    if isinstance(query, And | Or):
        combine = all if isinstance(query, And) else any
        return combine(holds(clause, document) for clause in query.clauses)
    if isinstance(query, Filter) and query.field == "lang":
        return language_of(document) == query.value
    if isinstance(query, Filter):
        host, _, path = f"{site_and_path(document.url)}/".partition("/")
        wanted_host, _, wanted_path = query.value.partition("/")
        return f".{host}".endswith(f".{wanted_host}") and path.startswith(wanted_path)
    if isinstance(query, Near):
        return any(
            part == other_part and 0 <= max(other_start - end, start - other_end) <= query.distance
            for part, start, end in _places(query.left, document)
            for other_part, other_start, other_end in _places(query.right, document)
        )
    return any(_places(query, document))


def _places(phrase, document):
    for part in [phrase.field] if phrase.field else ["title", "text"]:
        words = [fold(token) for token in positional_tokens(getattr(document, part))]
        for start in range(len(words) - len(phrase.words) + 1):
            if all(map(_fits, phrase.words, words[start:])):
                yield part, start, start + len(phrase.words)


def _fits(wanted, word):
    return word.startswith(wanted[:-1]) if wanted.endswith("*") else word == wanted
