"""Committing a task's batch: the posts, the cursor and the source's record, all or nothing."""

from msgspec.structs import replace

from citeworthy.connectors.tasks import Batch
from citeworthy.model.clock import wall_clock
from citeworthy.model.records import Account, Deletion, Document
from citeworthy.model.sources import Source
from citeworthy.pipeline.admission import Admission
from citeworthy.store import Store
from citeworthy.store.accounts import Accounts
from citeworthy.store.sources import SourceTables
from citeworthy.text.urls import site_of


def commit_batch(
    store: Store, admission: Admission, source: Source, task: str, batch: Batch
) -> None:
    """Write a batch within the admission's transaction."""
    tables, accounts = SourceTables(store.database.connection), Accounts(store.database.connection)
    now = wall_clock.now()
    documents = [event for event in batch.events if isinstance(event, Document)]
    ids = []
    # The engine's clock is the latest date so far. Equal dates keep their order, edits last.
    for document in sorted(documents, key=lambda each: (each.time, each.edited or each.time)):
        if source.kind == "bluesky" and (account := accounts.get(document.author)):
            document = replace(document, account=account)
        ids.append(admission.take_document(document))
    admission.flush()
    tables.credit(source.id, ids, batch.keys, now)
    for event in batch.events:
        if not isinstance(event, Document):
            admission.take(event)
    for key, edge in batch.edges:
        if edge:
            store.graph.add(edge, key)
        else:
            store.graph.take_back(key)
    if listed := batch.follow_list:
        store.graph.follows_only(listed.follower, listed.followees, listed.time)
    for key in batch.gone:
        if gone := tables.with_key(source.id, key):
            admission.take(Deletion(gone))
    tables.mark_checked(source.id, batch.checked, now)
    for author, account in batch.accounts.items():
        accounts.put(author, account, now)
        if account:
            _apply_profile(store, author, account)
    if batch.cursor is not None:
        tables.put_cursor(source.id, task, batch.cursor)
    if batch.address:
        is_unnamed = batch.title and source.name == site_of(source.address)
        name = batch.title if is_unnamed else source.name
        tables.put(replace(source, address=batch.address, name=name))
    if batch.notice is not None:
        tables.put_notice(source.id, batch.notice)


def _apply_profile(store: Store, author: str, account: Account) -> None:
    """Posts keep the profile that they were seen with, but for a wish to stay out of sight."""
    for _, _, document in store.documents.by_author(author):
        shown = replace(document.account or account, members_only=account.members_only)
        if shown != document.account and not document.deleted:
            store.documents.replace(replace(document, account=shown))
