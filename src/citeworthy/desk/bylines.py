"""How a document's author is shown."""

from citeworthy.records import Account, Document


def author_of(document: Document) -> str:
    """A post's `author` is a stable id, which means nothing to a reader."""
    account = document.account or Account()
    return account.handle or account.name or document.author
