"""Whether a workspace's models were worked out the way that this release does it."""

from citeworthy.store import Store

VERSION = 2
"""Raise it when a release computes a feature or keeps history otherwise under the same names."""

_KEY = "models version"


def is_outdated(store: Store) -> bool:
    """Whether the stored version, or the stored names of the features, are another release's."""
    with store.database.reading():
        version, layouts = store.state.get(_KEY, int), store.assessments.layouts()
    if version is None:
        with store.database.writing():
            mark_current(store)
    elif version != VERSION:
        return True
    if not layouts:
        return False
    # Imported late: it needs NumPy.
    from citeworthy.features import NAMES

    return set(layouts.values()) != {NAMES}


def mark_current(store: Store) -> None:
    """Note that all in the store comes from this release."""
    store.state.put(_KEY, VERSION)


def mark_outdated(store: Store) -> None:
    """Ask for a rebuild."""
    store.state.put(_KEY, 0)
