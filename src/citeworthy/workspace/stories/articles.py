"""Which of a story's articles the editor is shown, and in what order."""

from collections.abc import Iterable

from msgspec.structs import replace

from citeworthy.candidates.stories.coverage import as_coverage
from citeworthy.model.records import Target
from citeworthy.model.stories import Coverage
from citeworthy.store import Store
from citeworthy.store.copies import Copies
from citeworthy.store.mutes import MuteFilter


def shown_articles(store: Store, story: Target, articles: Iterable[Coverage]) -> list[Coverage]:
    """Each as its preferred copy, without the muted, and last those that are not to be cited."""
    connection, target = store.database.connection, None if story.formed else story.id
    mutes, shown = MuteFilter.stored(connection), []
    for article in articles:
        if not (kept := store.documents.get(article.document)):
            shown += [] if mutes.covers(article) else [article]
            continue
        group = [kept, *(Copies(connection).others(kept.id) if article.copies else ())]
        if allowed := [each for each in group if not mutes.covers(each)]:
            best = store.verdicts.preferred(allowed, target)
            copies = max(0, article.copies - len(group) + len(allowed))
            shown.append(
                replace(article, copies=copies) if best is kept else as_coverage(best, copies)
            )
    return sorted(shown, key=lambda each: store.verdicts.is_barred(each.url, target))


def text_of(store: Store, story: Target, article: Coverage) -> str:
    """What one of a story's articles says: as the story lists it, or else as it is kept."""
    listed = (each.text for each in story.articles if each.url == article.url)
    kept = store.documents.get(article.document)
    return next(listed, "") or (kept.text if kept else "")
