"""The sheets of an Excel workbook, as CSV."""

import csv
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO

import openpyxl

from citeworthy.model.errors import InputError

MOST_ROWS = 1_048_576
"""As many as Excel allows. A damaged row number would otherwise give billions of empty ones."""


def save_sheets(name: str, file: IO[bytes], folder: Path) -> dict[str, Path]:
    """Write each visible sheet that is not empty, and give its file by its title."""
    try:
        # It warns of styles and extensions that it does not know.
        with warnings.catch_warnings(action="ignore"):
            return dict(_saved(file, folder))
    except Exception as error:  # openpyxl lets through whatever a broken part causes.
        raise InputError(f"{name}: cannot read the workbook ({error}); save it as CSV") from None


def _saved(file: IO[bytes], folder: Path) -> Iterator[tuple[str, Path]]:
    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
        for number, sheet in enumerate(workbook.worksheets):
            if sheet.sheet_state != "visible":
                continue
            # Some programs state a size that is too small.
            sheet.reset_dimensions()
            path, is_filled = folder / str(number), False
            with path.open("w", encoding="utf-8", newline="") as out:
                writer = csv.writer(out)
                for row in islice(sheet.iter_rows(values_only=True), MOST_ROWS):
                    is_filled |= any(row)
                    writer.writerow(row)
            if is_filled:
                yield sheet.title, path
