"""The editor's changes to a profile's names."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from citeworthy.candidates.entities.names import given_names, guessed_names
from citeworthy.model.errors import InputError, NotFoundError
from citeworthy.model.profiles import Example, Preview
from citeworthy.model.records import Document, Mention, Target
from citeworthy.text.folding import fold
from citeworthy.text.passages import passage

_LONGEST_NAME = 1_000
_EXAMPLES = 5


def typed_name(name: str) -> str:
    """A name without stray spaces. Raises InputError if it cannot be one."""
    if not fold(name) or len(name) > _LONGEST_NAME:
        raise InputError(f"a name needs from 1 to {_LONGEST_NAME:,} characters besides separators")
    return " ".join(name.split())


def with_name(target: Target, name: str, *, sure: bool) -> Target:
    """The target with a name as an alias if it is `sure`, else as a variant; and not banned."""
    if target.kind != "entity" and not sure:
        raise InputError(f"{target.name!r} is a {target.kind}, and only entities have weak names")
    if fold(name) == fold(target.name):
        raise InputError(f"{name!r} is matched already, as the name of {target.id}")
    bare = _without(target, name)
    if sure:
        return replace(bare, aliases=(*bare.aliases, name))
    return replace(bare, variants=(*bare.variants, name))


def with_ban(target: Target, name: str) -> Target:
    """The target with a name banned, and taken from its aliases and variants."""
    # "Opec" is a guess from OPEC, though the two fold alike.
    is_guess = any(name == guess.text for guess in guessed_names(target))
    if fold(name) == fold(target.name) and not is_guess:
        raise InputError(f"{name!r} is the name of {target.id}: rename the target, or remove it")
    bare = _without(target, name)
    return replace(bare, banned=(*bare.banned, name))


def without_ban(target: Target, name: str, former: Mapping[str, bool]) -> Target:
    """The target with a ban lifted. One of its `former` names is back, as sure as it was."""
    if _others(target.banned, name) == target.banned:
        raise NotFoundError(f"{name!r} is not banned for {target.id}")
    for known, sure in former.items():
        if fold(known) == fold(name) != fold(target.name):
            return with_name(target, known, sure=sure or target.kind != "entity")
    return replace(target, banned=_others(target.banned, name))


def other_names(target: Target) -> dict[str, bool]:
    """A target's aliases and variants, each with whether it is sure."""
    return dict.fromkeys(target.aliases, True) | dict.fromkeys(target.variants, False)


def _without(target: Target, name: str) -> Target:
    return replace(
        target,
        aliases=_others(target.aliases, name),
        variants=_others(target.variants, name),
        banned=_others(target.banned, name),
    )


def _others(names: Iterable[str], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if fold(other) != fold(name))


def preview(name: str, target: Target | None, documents: Sequence[Document], sure: bool) -> Preview:
    """What a name matches, beside what the target's other names do."""
    # Imported late: it needs NumPy.
    from citeworthy.index.names.documents import DocumentMatcher

    trial = Target("trial", "entity", name)
    if sure:
        tried = list(given_names(trial))
    else:
        weak = guessed_names(replace(trial, name="-", variants=(name,)))
        tried = [each for each in weak if each.text == name]
    known = [*given_names(target), *guessed_names(target)] if target else []
    matcher = DocumentMatcher(tried + [each for each in known if fold(each.text) != fold(name)])
    new: list[tuple[Document, list[Mention]]] = []
    old: list[tuple[Document, list[Mention]]] = []
    for document, (title, text) in zip(documents, matcher.find(documents), strict=True):
        mentions = [
            Mention(name, in_title, start, end)
            for in_title, found in ((True, title), (False, text))
            for start, end, each in found
            if each in tried
        ]
        if mentions:
            (new if len(mentions) == len(title) + len(text) else old).append((document, mentions))
    examples = tuple(Example(d, passage(d, mentions)) for d, mentions in (new + old)[:_EXAMPLES])
    return Preview(name, len(documents), len(new) + len(old), len(new), examples)
