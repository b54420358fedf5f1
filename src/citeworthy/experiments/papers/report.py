"""A study's report: one HTML file with its tables and plots inside."""

import io
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from math import isnan

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

Cell = str | int | float | None

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem } img { max-width: 100% } figure { margin: 1.5rem 0 }
.table { overflow-x: auto } table { border-collapse: collapse; margin: 1rem 0 }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
td.number { text-align: right; font-variant-numeric: tabular-nums }
tr.marked { font-weight: 600; background: #f1f5f9 } figcaption { color: #555 }
"""
_MOST_POINTS = 400


class Report:
    """Add parts in order, then take `html()`. All text is escaped here."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts: list[str] = []

    def section(self, heading: str) -> None:
        """Start a section."""
        self._parts.append(f"<h2>{escape(heading)}</h2>")

    def paragraph(self, text: str) -> None:
        """Add plain text."""
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[Cell]], marked: Collection[Cell] = ()
    ) -> None:
        """Add a table. Rows whose first cell is among `marked` stand out."""
        lines = ["<tr>" + "".join(f'<th scope="col">{escape(name)}</th>' for name in header)]
        for row in rows:
            opening = '<tr class="marked">' if row[0] in marked else "<tr>"
            lines.append(opening + "".join(map(_cell, row)))
        self._parts.append('<div class="table"><table>' + "\n".join(lines) + "</table></div>")

    @contextmanager
    def plot(self, caption: str, x: str, y: str) -> Iterator[Axes]:
        """Add a plot: draw on the axes inside the `with`. Labelled lines get a legend."""
        # A fixed salt makes the file the same each time, and a "$" in a label is no formula.
        with rc_context({"svg.hashsalt": "", "svg.fonttype": "none", "text.parse_math": False}):
            figure = Figure((8, 4.5), layout="constrained")
            axes = figure.subplots()
            axes.set(xlabel=x, ylabel=y)
            axes.grid(alpha=0.3)
            yield axes
            if axes.get_legend_handles_labels()[0]:
                axes.legend(fontsize="small")
            drawing = io.BytesIO()
            figure.savefig(drawing, format="svg", metadata={"Date": None})
        source = f"data:image/svg+xml;base64,{b64encode(drawing.getvalue()).decode()}"
        self._parts.append(
            f'<figure><img src="{source}" alt="{escape(f"{y} against {x}")}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def precision_recall(
        self, caption: str, runs: Mapping[str, tuple[ArrayLike, ArrayLike]]
    ) -> None:
        """Add a curve for each run's scores and hits. A hit that was never scored has -inf."""
        with self.plot(caption, "Recall", "Precision") as axes:
            for name, (given, hits) in runs.items():
                order = np.argsort(-np.asarray(given, float), kind="stable")
                scores, found = np.asarray(given, float)[order], np.cumsum(np.asarray(hits)[order])
                ends = np.flatnonzero(np.isfinite(scores) & (scores != np.r_[scores[1:], np.nan]))
                # Past the last hit the curve only drops.
                ends = ends[np.diff(found[ends], prepend=0) > 0]
                ends = ends[:: 1 + len(ends) // _MOST_POINTS]
                if len(ends):
                    marker = "o" if len(ends) < 5 else ""
                    axes.plot(
                        found[ends] / found[-1], found[ends] / (ends + 1), f"-{marker}", label=name
                    )
            axes.set(xlim=(0, 1), ylim=(0, 1.02))

    def html(self) -> str:
        """The whole page."""
        return (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{self._title}</title><style>{_STYLE}</style>\n<h1>{self._title}</h1>\n"
            + "\n".join(self._parts)
            + "\n</html>\n"
        )


def _cell(value: Cell) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return "<td>"
    if isinstance(value, str):
        return f"<td>{escape(value)}"
    return '<td class="number">' + (f"{value:.3f}" if isinstance(value, float) else f"{value:,}")
