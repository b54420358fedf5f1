import pytest

from citeworthy import NotFoundError, Target, Workspace
from tests.support.forums import prose, thread
from tests.support.news import covered
from tests.support.streams import ADA, at, doc

OLD, NEW = range(5), range(2_000, 2_022)


def news(number, text="Ada Quill spoke."):
    return doc(number, f"{text} {prose(number)}", title=prose(-number, 1))


def ids(entries):
    return sorted(int(entry.document.id) for entry in entries)


@pytest.fixture
def filled(workspace):
    workspace.add([ADA, *(news(n, "Ada Quill sailed.") for n in OLD), *map(news, NEW)])
    return workspace


def test_old_entries_are_in_the_backlog_where_a_search_or_a_period_finds_them(filled):
    recent = filled.inbox(limit=99)
    assert (ids(recent), recent.backlog) == (list(NEW), len(OLD))
    assert filled.desk.recent_counts() == {"": len(NEW), "ada": len(NEW)}
    for found in (
        filled.inbox(part="backlog"),
        filled.inbox(search="sailed"),
        filled.inbox(until=at(100)),
    ):
        assert ids(found) == list(OLD)


def test_judging_the_recent_entries_empties_the_inbox(filled):
    for number in NEW:
        filled.judge("ada", str(number), "neutral")
    assert (filled.inbox(), filled.inbox().backlog) == ([], len(OLD))


def test_a_quiet_target_keeps_its_few_entries_with_the_recent_first(workspace):
    strong = doc(1, f"Ada Quill won. Ada Quill said so. {prose(1)}", title="Ada Quill wins")
    workspace.add([ADA, strong, doc(2_000, f"{prose(2)} Ada Quill came too.", title="A party")])
    recent, old = workspace.inbox()
    assert (recent.document.id, recent.score < old.score) == ("2000", True)


def test_a_dismissal_teaches_nothing_survives_a_rebuild_and_can_be_undone(filled, tmp_path):
    before = filled.inbox(limit=99, part="all")
    assert filled.desk.dismiss().documents == len(OLD)
    filled.upkeep.rebuild()
    filled.upkeep.dump(tmp_path / "dump.jsonl")
    with Workspace(tmp_path / "restored.db") as restored:
        restored.upkeep.restore(tmp_path / "dump.jsonl")
        for each in (filled, restored):
            assert ids(each.inbox(limit=99, part="all")) == list(NEW)
    assert (filled.judged(), filled.status().outcomes_learned) == ([], 0)
    with pytest.raises(NotFoundError, match="nothing so old"):
        filled.desk.dismiss()
    filled.desk.undo_dismissal()
    assert filled.inbox(limit=99, part="all") == before


def test_a_document_for_several_targets_is_one_entry_until_it_is_dealt_with(workspace):
    workspace.add([ADA, Target("bo", "entity", "Bo Marsh"), news(1, "Ada Quill met Bo Marsh.")])
    [entry] = workspace.inbox()
    [other] = entry.other_targets
    workspace.judge(entry.target.id, "1", "garbage")
    assert [each.target for each in workspace.inbox()] == [other]
    workspace.judge(entry.target.id, "1", "neutral")
    assert (workspace.inbox(), ids(workspace.inbox(other.id))) == ([], [1])


def test_the_commands_take_days_and_tell_of_the_backlog(filled, cli):
    def run(*words):
        return cli("--db", filled.path, *words).stdout

    shown = run("inbox")
    assert "in the backlog: 5." in shown
    assert "% vital" not in shown
    first_day = run("inbox", "--since", "2024-01-01", "--until", "2024-01-01", "--json")
    assert len(first_day.splitlines()) == len(OLD)
    assert "Dismissed 5 documents" in run("dismiss")


def test_a_digest_has_each_story_once(workspace):
    digests, written = workspace.publishing.digests, []
    workspace.add([ADA, *covered("ferry")])
    digest = digests.write(written.append)
    assert digest.count == 1
    assert all(f"https://{site}.example/ferry" in digest.text for site in "abc")
    workspace.add([*covered("ferry", 1, "de"), *covered("comet", 2)])
    digest = digests.write(written.append)
    assert (digest.count, "comet" in digest.text, "ferry" in digest.text) == (1, True, False)
    assert digests.write(written.append).count == 0


def test_a_digest_has_a_thread_as_one_item(workspace):
    workspace.add([Target("talk", "story", "About talk"), *thread("talk", 0, 2, story="talk")])
    digests = workspace.publishing.digests
    digest = digests.write(len, at_least="neutral")
    assert (digest.count, digest.text.count("Also:")) == (1, 2)
    assert digests.write(len, at_least="neutral").count == 0
