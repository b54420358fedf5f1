"""How a document's terms resemble those of an entity."""

from collections.abc import Container
from math import nan

from msgspec import Struct

from citeworthy.candidates.entities.vectors import DocumentVector, EntityVector
from citeworthy.text.vectors import Terms, dot


class Resemblance(Struct, array_like=True, gc=False):
    """One document beside one entity. In a share, rare terms count for more."""

    cosine: float
    """With all that describes the entity."""
    fit: float
    """The cosine with its profile, as a share of the document's highest with any entity."""
    headline: float
    """The share of the headline that is in what describes the entity."""
    name: float
    """The share of the name that is in the document. Likewise the next two."""
    name_in_headline: float
    name_in_lead: float

    @classmethod
    def of(
        cls, document: DocumentVector, entity: EntityVector, profile: Terms, highest: float
    ) -> "Resemblance":
        """`profile` also has the terms that were cited for the entity."""
        cosine = dot(document.terms, entity.described)
        with_profile = cosine if profile is entity.described else dot(document.terms, profile)
        return cls(
            cosine,
            # `highest` is from the index, which rounds and leaves out terms that very many share.
            min(round(with_profile / highest, 5), 1.0) if highest else nan,
            share_in(document.headline, entity.described) if document.headline else nan,
            share_in(entity.name, document.terms),
            share_in(entity.name, document.headline),
            share_in(entity.name, document.lead),
        )


class ComparedAhead(Struct, array_like=True, gc=False):
    """What comparing a document with the entities gives, if `EntitySimilarity.basis` is this."""

    basis: tuple[int, int]
    nearest: dict[str, float]
    resemblances: dict[str, Resemblance]


def share_in(shares: Terms, found: Container[int]) -> float:
    """The sum of the shares of the terms that are found."""
    total = 0.0
    for term in shares:
        if term in found:
            total += shares[term]
    return total
