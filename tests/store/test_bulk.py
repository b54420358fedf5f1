import sqlite3
from contextlib import closing

import pytest

from citeworthy.store.bulk import insert_rows


@pytest.mark.parametrize("count", [0, 1, 100, 257])
def test_rows_go_in_as_they_would_one_by_one(count):
    rows = [(number % 70, number) for number in range(count)]
    upsert = "ON CONFLICT DO UPDATE SET value = value * 2 + excluded.value"
    with closing(sqlite3.connect(":memory:")) as connection:
        for table in ("bulk", "plain"):
            connection.execute(f"CREATE TABLE {table} (key UNIQUE, value)")
        insert_rows(connection, "INSERT OR FAIL INTO bulk", iter(rows), upsert)
        connection.executemany(f"INSERT INTO plain VALUES (?, ?) {upsert}", rows)
        bulk, plain = (
            connection.execute(f"SELECT * FROM {t}").fetchall() for t in ("bulk", "plain")
        )
    assert bulk == plain
    assert len(bulk) == min(count, 70)
