from importlib import import_module

import pytest

from tests.support import ROOT

PAGE = (ROOT / "docs/results.md").read_text("utf-8")


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module


def verdicts(goals, name, output):
    return [line.split(" | ")[1:] for line in goals.rows({name: output}).values()]


def test_the_worst_figure_decides_a_goal(benchmark, capsys):
    goals = benchmark("goals")
    for key, measured in (("jsonl", 60), ("jsonl", 330), ("warc", 300), ("scan", None)):
        goals.record(key, measured)
    output = capsys.readouterr().out
    assert verdicts(goals, "files_memory", output) == [
        ["330 MB", "at most 300 MB", "1.10", "**missed** |"],
        ["300 MB", "at most 300 MB", "1.00", "met |"],
    ]
    assert verdicts(goals, "scan_percolator", output)[0][-1] == "skipped |"
    assert verdicts(goals, "scan_names", output)[0][-1] == "**not measured** |"


def test_a_failed_benchmark_stops_no_other(benchmark, monkeypatch, tmp_path, capsys):
    everything = benchmark("everything")
    (tmp_path / "scan_names.py").write_text("print('| so far |'); exit('no data')")
    (tmp_path / "upkeep_faults.py").write_text("print('Goal faults: 210')")
    monkeypatch.setattr(everything, "__file__", tmp_path / "everything.py")
    monkeypatch.setattr(everything, "OUTPUT", tmp_path)
    monkeypatch.setattr(everything, "MACHINE", tmp_path / "machine.txt")
    monkeypatch.setenv(benchmark("once").VARIABLE, "")
    with pytest.raises(SystemExit, match='ONLY="scan_names"'):
        everything.main(tmp_path, ["upkeep_faults", "scan_names"])
    printed = capsys.readouterr().out
    expected = ("| so far |", "no data", "## upkeep_faults", "| **failed** |", "| 1.05 | met |")
    assert sorted(expected, key=printed.index) == list(expected)


def test_refreshing_the_page_changes_only_what_was_run(benchmark):
    refreshed = benchmark("refresh_page").refreshed
    before = refreshed(PAGE, "A machine.", {"scan_names": "| old |\nGoal names: 4\n"})
    after = refreshed(before, "A machine.", {"scan_names": "| new |\nGoal names: 3\n"})
    lines = zip(before.splitlines(), after.splitlines(), strict=True)
    goal, table = (new for old, new in lines if old != new)
    assert goal.endswith("| 3.00 | at most 2.00 | 1.50 | **missed** |")
    assert table == "| new |"
    assert "100,000 names over" not in refreshed(after, "", {"scan_names": "Goal names: 1\n"})


def test_every_benchmark_is_on_the_page(benchmark):
    everything, goals = benchmark("everything"), benchmark("goals").GOALS
    names = {*everything.TIMED, *everything.UNTIMED}
    sources = {path.stem: path.read_text("utf-8") for path in (ROOT / "benchmarks").glob("*.py")}
    scripts = {name for name, source in sources.items() if "__main__" in source}
    assert goals.keys() <= names == scripts - {"everything", "refresh_page"}
    assert [name for name in names if f"<!-- /{name} -->" not in PAGE] == []
