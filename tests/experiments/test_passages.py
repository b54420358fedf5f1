import json

import msgspec

from citeworthy import evaluate, replay_passages
from tests.support.pages import MARKDOWN, NAME, TEXTS


def test_cases_are_answered_and_measured(tmp_path):
    text = TEXTS["prize"]
    span = [text.index("On Friday"), len(text)]
    pages = {"before": MARKDOWN, "after": f"{text[span[0] :]}\n\n{MARKDOWN.split('---')[2]}"}
    tables = {
        "cases": [{"id": k, "name": NAME, "page": page, "text": text} for k, page in pages.items()],
        "true-passages": [{"case": k, "when": k, "spans": [span]} for k in pages],
    }
    (tmp_path / "dataset.toml").touch()
    for name, rows in tables.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = list(replay_passages(tmp_path))
    assert [run[0].passages[0].start, run[0].passages[0].end] == span
    (tmp_path / "run").write_bytes(msgspec.json.Encoder().encode_lines(run))
    assert evaluate(tmp_path, tmp_path / "run") == {
        "cases": 1,
        "hit@1": 1,
        "hit@3": 1,
        "known_auc": 1,
    }
