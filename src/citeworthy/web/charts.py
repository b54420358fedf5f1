"""The numbers of the desk's stacked bar charts. `parts.html` draws them."""

from collections.abc import Sequence
from datetime import date
from math import ceil, log10

from msgspec import Struct

from citeworthy.model.results import Period, Uptake


class Column(Struct, frozen=True):
    """One period's counts, from the bottom of the bar up."""

    start: date
    counts: tuple[int, ...]
    is_burst: bool = False


class Chart(Struct, frozen=True):
    """`series` has the style and the name of each count."""

    series: tuple[tuple[str, str], ...]
    columns: list[Column]
    days: int

    @property
    def top(self) -> int:
        """A round, even number that no bar exceeds."""
        tallest = max(2, *(sum(column.counts) for column in self.columns))
        step = max(2, int(10 ** int(log10(tallest))) // 5)
        return step * ceil(tallest / step)

    @property
    def period(self) -> str:
        """What one bar stands for."""
        longer = f"{self.days // 364} years" if self.days > 364 else f"{self.days // 7} weeks"
        return {1: "day", 7: "week", 91: "quarter", 364: "year"}.get(self.days, longer)


def timeline_chart(periods: Sequence[Period]) -> Chart | None:
    """A target's candidates, and those cited."""
    columns = [Column(p.start, (p.cited, p.candidates - p.cited), p.burst > 0) for p in periods]
    series = (("good", "Cited"), ("plain", "Other mentions"))
    return Chart(series, columns, periods[0].days) if periods else None


def uptake_chart(periods: Sequence[Uptake]) -> Chart | None:
    """The suggestions, by what became of them."""
    answered = [(p.accepted, p.declined, p.passed_over) for p in periods]
    columns = [
        Column(p.start, (*counts, p.suggested - sum(counts)))
        for p, counts in zip(periods, answered, strict=True)
    ]
    series = (
        ("good", "Accepted"),
        ("bad", "Declined"),
        ("passed", "Passed over"),
        ("plain", "Not judged yet"),
    )
    return Chart(series, columns, periods[0].days) if any(p.suggested for p in periods) else None
