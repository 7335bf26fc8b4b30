"""Two people edit one map's segments and tree, through two API processes on Postgres."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from mixatlas import examples
from tests.live.processes import free_port, kill_tree, wait_until
from tests.live.server import Client
from tests.server.test_explorer import analyse, download


@pytest.fixture(scope="module")
def clients(team_server):
    port = free_port()
    process = team_server.spawn(*team_server.command, "api", "--port", port)
    with Client(f"http://127.0.0.1:{port}", team_server.token) as second:

        def answers():
            with suppress(httpx.TransportError):
                return second.get("/health/api").is_success

        wait_until(answers, 120)
        yield team_server.client, second
    kill_tree(process)


@pytest.fixture(scope="module")
def path(clients):
    options = {"target": "Class", "columns": ["Dept", "N1", "N2"], "shape": [5, 5]}
    return analyse(clients[0], examples.drink(), **options)


class Editing:
    """Edits of one part of the map that all start from the same revision."""

    def __init__(self, clients, route, *first_edits):
        self.clients, self.route = clients, route
        self.seen = self.latest()
        for edit in ({"action": "restore", "to": 0}, *first_edits):
            self.seen = self.send(0, edit).raise_for_status().json()

    def latest(self):
        return self.clients[1].ok("GET", self.route)

    def send(self, turn, edit):
        body = {"revision": self.seen["revision"], **edit}
        return self.clients[turn % 2].patch(self.route, json=body)

    def at_once(self, *edits):
        with ThreadPoolExecutor(len(edits)) as pool:
            return sorted(a.status_code for a in pool.map(self.send, range(len(edits)), edits))

    def clash(self, theirs, ours):
        saved = self.send(0, theirs).raise_for_status().json()
        refusal = self.send(1, ours)
        assert (refusal.status_code, self.latest()) == (409, saved)
        return refusal.json()["detail"]


def rename(segment, name="Mine"):
    return {"action": "rename", "segment": segment, "name": name}


def note(segment, text="Call them."):
    return {"action": "annotate", "segment": segment, "note": text}


def merge(*segments):
    return {"action": "merge", "segments": segments}


def recut(count):
    return {"action": "recut", "count": count}


@pytest.fixture
def segments(clients, path):
    editing = Editing(clients, f"{path}/segments", recut(5))
    editing.ids = [segment["id"] for segment in editing.seen["segments"]]
    return editing


def test_edits_of_segments_that_do_not_clash_all_apply(segments):
    a, b, c, d, e = segments.ids
    edits = [rename(a), note(a), note(b, "B"), rename(c, "C"), merge(d, e)]
    assert segments.at_once(*edits) == [200] * 5
    latest = segments.latest()
    found = {each["id"]: each for each in latest["segments"]}
    assert (found[a]["name"], found[a]["note"]) == ("Mine", "Call them.")
    assert (found[b]["note"], found[c]["name"]) == ("B", "C")
    assert latest["units"] == [d if old == e else old for old in segments.seen["units"]]
    assert latest["revision"] == segments.seen["revision"] + 5


def test_of_simultaneous_names_for_one_segment_one_is_saved(segments):
    names = [rename(segments.ids[0], name) for name in "abcd"]
    assert segments.at_once(*names) == [200, 409, 409, 409]


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (lambda a, b, unit: (note(a), note(a, "No.")), "changed the note"),
        (lambda a, b, unit: (rename(a, "Theirs"), rename(a)), "to “Theirs”"),
        (lambda a, b, unit: (merge(a, b), note(b)), "removed segment"),
        (lambda a, b, unit: (merge(a, b), rename(a)), "which rows"),
        (lambda a, b, unit: (rename(b), merge(a, b)), "renamed segment"),
        (lambda a, b, unit: (merge(a, b), recut(3)), "borders"),
        (lambda a, b, unit: (merge(a, b), {"action": "split", "units": [unit]}), "these units"),
        (lambda a, b, unit: (note(a), {"action": "restore", "to": 0}), "changed the segments"),
    ],
)
def test_a_clash_of_segment_edits_is_named_and_changes_nothing(segments, edits, cause):
    a, b = segments.ids[:2]
    assert cause in segments.clash(*edits(a, b, segments.seen["units"].index(b)))


def test_a_preview_keeps_its_rows_whatever_is_saved_later(clients, path, segments):
    pinned = {"segments_revision": segments.seen["revision"], "count": 7}
    preview = clients[0].ok("GET", f"{path}/segments", params=pinned)
    newest = preview["segments"][-1]
    units = segments.seen["units"]
    segments.send(0, {"action": "split", "units": [0, len(units) - 1]}).raise_for_status()

    assert clients[1].ok("GET", f"{path}/segments", params=pinned) == preview
    rows = download(clients[1], path, segment=newest["id"], **pinned)
    assert len(rows) == newest["rows"]
    assert {preview["units"][unit] for unit in rows["unit"]} == {newest["id"]}
    assert clients[1].get(f"{path}/segments?segments_revision=9999").status_code == 404
    assert segments.send(0, note(1) | {"revision": 9999}).status_code == 409


def split(node, column, under):
    question = {"type": "threshold", "column": column, "under": under}
    return {"action": "split", "node": node, "split": question}


@pytest.fixture
def tree(clients, path):
    return Editing(clients, f"{path}/tree", split(1, "N2", 450))


@pytest.fixture(scope="module")
def branches():
    """A split for each child of the root."""
    frame = examples.drink()
    medians = frame.groupby(frame["N2"] >= 450)["N1"].median()
    return split(2, "N1", medians[False]), split(3, "N1", medians[True])


def test_edits_of_two_branches_both_apply(clients, path, tree, branches):
    assert tree.at_once(*branches) == [200, 200]
    merged = tree.latest()
    in_turn = Editing(clients, tree.route, split(1, "N2", 450), *branches).seen
    assert (merged["nodes"], merged["rules"]) == (in_turn["nodes"], in_turn["rules"])
    assert len(merged["rules"]) == 4


def test_undoing_a_merged_edit_keeps_the_colleagues(tree, branches):
    theirs = tree.send(0, branches[0]).json()
    tree.seen = tree.send(1, branches[1]).raise_for_status().json()
    assert tree.send(1, {"action": "undo"}).json()["nodes"] == theirs["nodes"]


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (lambda below: (below, {"action": "prune", "node": 1}), "node 2"),
        (lambda below: (split(1, "N2", 500), below), "node 1"),
        (lambda below: (below, {"action": "undo"}), "changed the tree"),
    ],
)
def test_a_clash_of_tree_edits_is_named_and_changes_nothing(tree, branches, edits, cause):
    assert cause in tree.clash(*edits(branches[0]))


def test_two_presses_of_compare_methods_make_one_set_of_maps(clients, path):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda c: c.ok("POST", f"{path}/compare-methods"), clients)
    assert first == second
    client, (kept, other, cancelled, deleted) = clients[0], first["items"]
    # The one worker takes the maps in turn, so the last have not begun.
    assert client.ok("POST", f"/jobs/{cancelled['job_id']}/cancel")["state"] == "cancelled"
    client.ok("DELETE", f"/analyses/{deleted['id']}")
    for item in (kept, other):
        client.wait(item["job_id"])

    ids = [item["id"] for item in (cancelled, kept, deleted, other)]
    comparison = client.ok("GET", "/comparison", params={"analysis_id": ids})
    assert comparison["missing"] == [deleted["id"]]
    (mse,) = [row for row in comparison["metrics"] if row["key"] == "mse"]
    assert [value is not None for value in mse["values"]] == [False, True, True]
    assert client.get("/comparison", params={"analysis_id": deleted["id"]}).status_code == 404

    again = client.ok("POST", f"{path}/compare-methods")["items"]
    assert again[:3] == first["items"][:3]
    assert [client.wait(item["job_id"])["state"] for item in again] == ["succeeded"] * 4
