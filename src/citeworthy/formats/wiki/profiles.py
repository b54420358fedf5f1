"""From what a dump or an API tells of an article to a target, and from old profile to new."""

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec.structs import replace

from citeworthy.formats.wiki.names import Sightings, choose_names, is_name
from citeworthy.formats.wiki.titles import entity_name, unqualified
from citeworthy.formats.wiki.wikitext import Article
from citeworthy.model.records import Relations, Target
from citeworthy.text.folding import fold, slug

MOST_RELATIONS = 100
LONGEST_REFERENCE = 30_000


def build_target(
    article: Article,
    seen: Sightings,
    *,
    url: str,
    outgoing: Iterable[str],
    incoming: Sequence[str],
    mutual: set[str],
) -> Target:
    """A target from an article. The titles of related pages come with the closest first."""
    aliases, variants = choose_names(seen)
    name = entity_name(seen.title)
    linked = list(dict.fromkeys(outgoing))
    # A relation that shares one of the entity's names would be counted at every mention.
    used = set(map(fold, [name, *aliases, *variants]))

    def names(titles: Iterable[str]) -> tuple[str, ...]:
        return tuple(islice(filter(is_new, map(unqualified, titles)), MOST_RELATIONS))

    def is_new(related: str) -> bool:
        was_used = fold(related) in used
        used.add(fold(related))
        return not was_used and is_name(related)

    return Target(
        id=slug(seen.title),
        kind="entity",
        name=name,
        aliases=tuple(aliases),
        variants=tuple(variants),
        description=article.description,
        url=url,
        relations=Relations(
            mutual=names(title for title in linked if title in mutual),
            outgoing=names(title for title in linked if title not in mutual),
            incoming=names(title for title in incoming if title not in mutual),
        ),
        reference=article.text[:LONGEST_REFERENCE],
    )


def merge(
    current: Target, former: Target | None, found: Target, *, is_other_article: bool = False
) -> Target:
    """A target with a new profile, and with all that the editor did to the `former` one.

    If the profile `is_other_article`, a name that the former article gave makes way too.
    """
    former = former or Target(current.id, current.kind, current.name)
    if is_other_article and current.name == former.name:
        current = replace(current, name=found.name)
    was_found = set(map(fold, former.aliases + former.variants))
    kept = set(map(fold, current.names + current.variants))
    own_aliases = [name for name in current.aliases if name not in former.names]
    own_variants = [name for name in current.variants if name not in former.variants]
    settled = set(map(fold, [current.name, *own_aliases, *own_variants, *current.banned]))
    settled |= was_found - kept

    def offered(names: Iterable[str]) -> list[str]:
        return [name for name in names if fold(name) not in settled]

    def chosen(now: str, before: str, new: str) -> str:
        return new if now == before else now

    return replace(
        current,
        aliases=(*own_aliases, *offered(found.names)),
        variants=(*own_variants, *offered(found.variants)),
        description=chosen(current.description, former.description, found.description),
        url=chosen(current.url, former.url, found.url),
        relations=found.relations,
        reference=found.reference,
    )
