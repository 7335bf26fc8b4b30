"""Floating search, the published vote, and the paper's baselines."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mixatlas import ConsensusSelector
from mixatlas.selection.floating import floating_search
from mixatlas.selection.paper import vote


class Scripted:
    """Column 0 is the best alone, but 1 and 2 together make it worse than useless."""

    sample = SimpleNamespace(n_columns=4)

    def score(self, subset):
        scores = {"0": 5, "1": 3, "2": 2, "01": 6, "12": 9, "012": 8}
        return scores.get("".join(map(str, sorted(subset))), 1)

    def toggled(self, subset, columns):
        return np.array([self.score({*subset} ^ {column}) for column in columns], float)


def test_floating_takes_back_an_early_choice():
    assert floating_search(Scripted(), [], 0, 4, 2) == (9, [1, 2])


def test_floating_keeps_to_pinned_columns_and_the_size_limit():
    assert floating_search(Scripted(), [0], 1, 4, 2) == (8, [0, 1, 2])
    assert floating_search(Scripted(), [], 0, 2, 2) == (6, [0, 1])


def test_floating_recovers_from_a_poor_start():
    assert floating_search(Scripted(), [3, 0], 0, 3, 2) == (9, [1, 2])


def test_the_published_vote_with_a_conflict_at_the_cut_of_twenty():
    subsets = {
        "a": list(range(18)),  # 18 of 100 columns: 0.18 to each.
        "b": [0, 1, 2, 30, 31],  # 0.05 to each, as for the next two.
        "c": [0, 1, 2, 3, 40],
        "d": [0, 20, 21, 22, 23],
        "e": [50],
    }
    outcome = vote(subsets, n_columns=100, max_features=20)

    assert outcome.preferences[0] == pytest.approx(0.18 + 3 * 0.05)
    assert outcome.preferences[3] == pytest.approx(0.18 + 0.05)
    assert outcome.preferences[50] == pytest.approx(0.01)
    # Columns 0 to 17 are above the cut, and seven columns at 0.05 contend for two places.
    assert sorted(outcome.conflicts) == [20, 21, 22, 23, 30, 31, 40]
    assert [ballot.ers for ballot in outcome.ballots] == [1, 3 / 5, 4 / 5, 1 / 5, 0]
    assert outcome.chosen == [*range(18), 40, 30]


def test_a_conflict_goes_by_the_sum_of_its_experts_ers():
    subsets = {"a": [0, 1, 2, 3], "b": [0, 4], "c": [0, 4], "d": [0, 5, 6]}
    outcome = vote(subsets, n_columns=10, max_features=2)
    assert outcome.conflicts == [4, 1, 2, 3]
    assert outcome.chosen == [0, 4]


def test_a_pool_within_the_cut_is_the_consensus():
    outcome = vote({"a": [3, 1], "b": [1]}, n_columns=10, max_features=20)
    assert (outcome.chosen, outcome.conflicts) == ([1, 3], [])


def test_the_report_of_a_paper_vote_adds_up(planted):
    experts = ["consistency", "entropy", "distance", "lda", "qda", "knn"]
    report = ConsensusSelector(5, voting="paper", experts=experts).fit(planted(), "y").report_
    assert {"strong", "kind"} <= {*report.columns}
    assert [expert.criteria is not None for expert in report.experts] == [False] * 3 + [True] * 3
    for column in report.pool:
        sizes = [len(e.columns) for e in report.experts if column.name in e.columns]
        assert column.preference == pytest.approx(sum(sizes) / 12)
        assert column.preference >= report.cut if column.chosen else column.preference <= report.cut


def test_lvf_finds_the_smallest_consistent_subset():
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 8)), columns=[*"abcdefgh"])
    selector = ConsensusSelector(selector="lvf").fit(bits, bits["b"] ^ bits["e"] ^ bits["g"])
    assert sorted(selector.get_feature_names_out()) == ["b", "e", "g"]


def test_stepclass_stops_when_a_step_gains_little():
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=[*"abcde"])
    y = numbers @ [0, 1.5, 0.1, 1, 0] > 0
    selector = ConsensusSelector(selector="stepclass").fit(numbers, y)
    assert list(selector.get_feature_names_out()) == ["b", "d"]
