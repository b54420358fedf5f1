"""Ids as files give them. Files number their documents independently, so ids can clash."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec.structs import replace

from citeworthy.model.records import Document, Judgment
from citeworthy.store import Store

Reject: TypeAlias = Callable[[int, str], None]
"""Is told the line or place of a record that cannot be used, and the cause."""

_REFERENCES = ("reply_to", "thread", "quote_of", "repost_of")


@dataclass
class IdScope:
    """The ids of one file, and those that its documents are kept under.

    They are `strict` if the user chose them. `kept` has an entry for each id that was asked about.
    """

    strict: bool = True
    folder: str = ""
    renamed: dict[str, str] = field(default_factory=dict)
    kept: dict[str, set[str]] = field(default_factory=dict)

    def resolved(self, document: Document) -> Document:
        """The document, referring to those of its own file."""
        given = ((name, getattr(document, name)) for name in _REFERENCES if self.renamed)
        changes = {
            n: self.renamed[id] for n, id in given if id in self.renamed and id != document.id
        }
        return replace(document, **changes) if changes else document

    def note(self, given: str, kept: str) -> None:
        """Record where a document went."""
        if kept == given:
            self.renamed.pop(given, None)
        else:
            self.renamed[given] = kept
        if given in self.kept:
            self.kept[given].add(kept)


class JudgmentRouter:
    """Holds back the judgments whose id fits several documents, until those have been taken in.

    `incoming` lists the ids of the documents in `scopes`. It is called only if there are judgments.
    """

    def __init__(
        self, store: Store, scopes: Sequence[IdScope], incoming: Callable[[], Iterable[str]]
    ) -> None:
        self._store = store
        self._scopes = scopes
        self._incoming = incoming
        self._held: list[tuple[int, Judgment, Reject, str]] = []

    def unambiguous(
        self, judgments: Iterable[tuple[int, Judgment]], reject: Reject, folder: str = ""
    ) -> list[tuple[int, Judgment]]:
        """Those of a file's judgments that can be recorded at once."""
        placed = list(judgments)
        judged = {judgment.document for _, judgment in placed}
        counts = Counter(id for id in self._incoming() if id in judged) if judged else Counter()
        with self._store.database.reading():
            contested = {id for id in judged if counts[id] + len(self._stored(id)) > 1}
        for scope in self._scopes:
            scope.kept |= {id: set() for id in contested}
        self._held += [(*each, reject, folder) for each in placed if each[1].document in contested]
        return [each for each in placed if each[1].document not in contested]

    def held(self) -> Iterator[tuple[int, Judgment]]:
        """The others, each with the id of its own document. Those still in doubt are rejected."""
        for place, judgment, reject, folder in self._held:
            with self._store.database.reading():
                ids = self._meant(judgment, folder)
            if len(ids) == 1:
                yield place, replace(judgment, document=ids[0])
            else:
                cause = (
                    f"several documents came with the id {judgment.document!r} ({', '.join(ids)}); "
                    "import this file together with the one file of documents that it judges"
                )
                reject(place, cause)

    def _stored(self, id: str) -> list[str]:
        documents = self._store.documents
        return [id] * bool(documents.get(id)) + documents.namesakes(id)

    def _meant(self, judgment: Judgment, folder: str) -> list[str]:
        """The nearest documents: in its folder, else in its import, else in the workspace."""
        id, beside = judgment.document, [each for each in self._scopes if each.folder == folder]
        near = (
            {kept for each in some for kept in each.kept[id]} for some in (beside, self._scopes)
        )
        ids = sorted(next(filter(None, near), None) or self._stored(id) or [id])
        fitting = [each for each in ids if self._is_candidate(each, judgment.target)]
        return fitting if len(fitting) == 1 else ids

    def _is_candidate(self, document: str, target: str) -> bool:
        kept = self._store.documents.by_id(document)
        return kept is not None and target in self._store.assessments.mentions_by_target(kept[0])
