"""Suggested names say what sets a segment apart, in the team's own labels."""

import numpy as np
import pandas as pd
import pytest

from mixatlas import MixatlasError
from mixatlas.segments import Segmentation
from mixatlas.segments.names import name_segments, traits_of
from mixatlas.segments.rules import RuleFinder
from mixatlas.tables import Table

GROUP = np.arange(900) % 3
NOISE = np.random.default_rng(0).normal(size=(3, 900))


def names_of(columns, group=GROUP):
    """Name the groups as if each were one unit and one segment."""
    finder = RuleFinder(Table.from_frame(pd.DataFrame(columns)), list(columns), group)
    plain = Segmentation.of(np.unique(group), np.ones(group.max() + 1))
    named = name_segments(plain, lambda units: traits_of(finder, units), {})
    return [segment.name for segment in named.segments]


def test_numbers_are_named_by_level_and_noise_is_not_named():
    produce, meat = 9 * (GROUP == 0) + NOISE[0], 9 * np.array([2, 1, 0])[GROUP] + NOISE[1]
    first, second, third = names_of({"produce": produce, "meat": meat, "noise": NOISE[2]})
    assert first in ("High produce", "High meat", "High produce, high meat")
    assert (second.split(",")[0], third.split(",")[0]) == ("Mid meat", "Low meat")
    assert "noise" not in first + second + third


def test_values_stand_alone_only_where_they_speak_for_themselves():
    plan = np.array(["Monthly", "Yearly", "Monthly"])[GROUP]
    support = np.array(["Yes", "Yes", "No"])[GROUP]
    first, second, third = names_of({"plan": plan, "support": support})
    assert {*first.split(", ")} == {"Monthly", "support"}
    assert (second.split(",")[0], third.split(",")[0]) == ("Yearly", "No support")


def test_an_answer_that_several_questions_share_is_named_with_its_question():
    answers = np.array(["Strongly agree", "Strongly disagree", "Undecided"])
    other = answers[np.random.default_rng(1).integers(3, size=900)]
    assert names_of({"price": answers[GROUP], "speed": other})[0] == "price: Strongly agree"


def test_a_long_question_is_cut_and_its_value_is_not():
    question = "Thinking of your last order, how happy were you with the time that delivery took?"
    names = names_of({question: 9 * GROUP + NOISE[0]})
    assert [name.rpartition("…: ")[2] for name in names] == ["low", "mid", "high"]
    answers = np.array(["Delighted", "Content", "Annoyed"])
    assert names_of({question: answers[GROUP]}) == answers.tolist()


def test_segments_that_would_share_a_name_get_their_thresholds():
    group = np.arange(1000) // 100
    names = names_of({"x": np.arange(1000)}, group)
    assert len(set(names)) == 10
    assert not any(name.endswith(")") for name in names)


def test_labels_rename_suggested_names_alone(subscribers):
    segmentation = subscribers.segmentation
    named = [s for s in segmentation.segments if "support tickets" in s.name]
    other = next(s for s in segmentation.segments if s != named[0])
    labelled = segmentation.rename(other.id, "Mine").label({"support tickets": " calls "})
    edited = subscribers.edited(labelled)
    assert edited.labels == {"support tickets": "calls"}
    assert "calls" in edited.segmentation.segment(named[0].id).name
    assert edited.recut(7).segmentation.labels == edited.labels
    assert edited.segmentation.segment(other.id).name == "Mine"
    assert edited.edited(edited.segmentation.label({"support tickets": ""})).labels == {}
    with pytest.raises(MixatlasError, match="Did you mean 'plan'"):
        subscribers.edited(segmentation.label({"plam": "x"}))


def test_a_rule_that_picks_mostly_other_rows_is_not_offered():
    units = (np.random.default_rng(0).random(900) < np.where(NOISE[0] > 0, 0.3, 0.02)).astype(int)
    finder = RuleFinder(Table.from_frame(pd.DataFrame({"x": NOISE[0]})), ["x"], units)
    assert finder.find(np.array([False, True])) is None
