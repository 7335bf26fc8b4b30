import io
from collections import Counter

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa
import pytest

from mixatlas.figures.sizes import sizes_over_time
from mixatlas.retraining.movement import Members, who_moved
from mixatlas.retraining.rosters import Roster, write_roster
from mixatlas.segments import Segmentation

FOUR = Segmentation.of(np.arange(4), np.ones(4))
NAMED = FOUR.rename(1, "Loyal").rename(2, "<b>New</b>").rename(3, "Same").rename(4, "Same")


def members(keys, segments, segmentation=NAMED):
    return Members.of("id", pa.chunked_array([keys]), np.array(segments), segmentation)


def roster(keys, segments):
    placed = (
        (pd.Series(keys[at : at + 70], dtype="str"), np.array(segments[at : at + 70]))
        for at in range(0, len(keys), 70)
    )
    write_roster(file := io.BytesIO(), "id", placed, len(keys), NAMED)
    return Roster(file)


@pytest.mark.parametrize("most_rows", [120, 3000])  # The second takes several groups of keys.
@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_two_dictionaries(seed, most_rows, tiny_batches):
    random, n_keys = np.random.default_rng(seed), most_rows * 3 // 4
    rows = [
        ([None if key < 3 else f"k{key}" for key in random.integers(0, n_keys, n)], ids)
        for n in random.integers(1, most_rows, 2)
        for ids in [random.integers(1, 5, n).tolist()]
    ]
    was, now = ({key: id for key, id in zip(*each, strict=True) if key} for each in rows)
    routes = {key: (was.get(key), now.get(key)) for key in was | now}

    summary = roster(*rows[1]).write_moves_since(roster(*rows[0]), file := io.BytesIO())
    changes = pd.read_parquet(file)

    assert summary == who_moved(members(*rows[0]), members(*rows[1])).summary
    assert {(f.before, f.after): f.size for f in summary.flows} == Counter(routes.values())
    assert (summary.came, summary.left) == (len(now.keys() - was), len(was.keys() - now))
    assert summary.stayed == sum(old == new for old, new in routes.values())
    assert summary.stayed + summary.moved + summary.came == len(now)
    assert summary.without_key == rows[1][0].count(None)
    assert {each.id: each.size for each in summary.after if each.size} == Counter(now.values())
    listed = changes.astype(object).where(changes.notna(), None)
    assert {row.key: (row.from_segment, row.to_segment) for row in listed.itertuples()} == {
        key: route for key, route in routes.items() if route[0] != route[1]
    }


def test_a_key_is_the_same_in_any_type_and_names_are_those_of_their_time():
    renamed = NAMED.merge([1, 2]).rename(1, "Faithful")
    before = members([7.0, 12345678901234.0, None, 9.0], [1, 2, 1, 3])
    after = members(["7", "12345678901234", "007"], [1, 1, 4], renamed)
    summary, changes = who_moved(before, after)
    assert (summary.stayed, summary.moved, summary.came, summary.left) == (1, 1, 1, 1)
    assert changes.to_csv(index=False).splitlines() == [
        "key,change,from_segment,from_name,to_segment,to_name",
        "12345678901234,moved,2,<b>New</b>,1,Faithful",
        "007,came,,,4,Same",
        "9,left,3,Same,,",
    ]

    figure = go.Figure(sizes_over_time([("May", before.sizes), ("June", after.sizes)]).to_dict())
    assert {trace.name: trace.y for trace in figure.data} == {
        "1. Faithful": (1, 2),
        "2. &lt;b&gt;New&lt;/b&gt;": (1, None),
        "3. Same": (1, 0),
        "4. Same": (0, 1),
    }


def test_rows_that_all_lack_a_key_name_nobody():
    nobody = members(pa.array(pd.Series([np.nan, np.nan])), [1, 2])
    summary = who_moved(members(["a"], [1]), nobody).summary
    assert (summary.left, summary.came, summary.without_key) == (1, 0, 2)
    assert who_moved(nobody, nobody).summary.flows == []
    earlier, later = roster(["a"], [1]), roster([None, None], [1, 2])
    assert later.write_moves_since(earlier, io.BytesIO()) == summary
