"""An analysis's figures, each with a sentence on what it means for this map."""

from typing import Any

import numpy as np
from scipy.stats import entropy

from mixatlas._core.chance import Skill
from mixatlas._core.records import Record
from mixatlas.analysis import Analysis
from mixatlas.analysis.evaluation import Evaluation

_NO_INTERVAL = "stored without an interval; may be chance"


class Metric(Record):
    key: str
    label: str
    value: float
    text: str
    """The value, rounded for reading."""
    meaning: str
    held_out: Skill | None = None
    """The interval and rows of a figure from unseen rows."""
    detail: str | None = None
    """The same in words, with any doubt, to show wherever the value is shown."""


def metrics(analysis: Analysis, evaluation: Evaluation | None = None) -> list[Metric]:
    """List the figures of an analysis, those from unseen rows first."""
    quality, target = analysis.quality, analysis.target
    found = []

    def add(key: str, label: str, value: float, form: str, meaning: str, **more: Any) -> None:
        text = format(value, form)
        found.append(Metric(key=key, label=label, value=value, text=text, meaning=meaning, **more))

    if target and evaluation and (scores := evaluation.scores):
        saved = "squared error (R²)" if target.kind == "numeric" else "log loss"
        add(
            "score_skill",
            "Skill of the scores",
            scores.value,
            "z.1%",
            f"For rows that a refitted model never saw, this is how much of the {saved} of "
            f"guessing the same “{target.name}” for all is saved by the scores. Zero or less means "
            f"none.",
            held_out=scores,
            detail=scores.detail,
        )
    if target and evaluation and (information := evaluation.held_out_information) is not None:
        add(
            "held_out_information",
            "Held-out information",
            information,
            "z.1%",
            f"For rows whose “{target.name}” was hidden from the map, this is how much of the "
            f"uncertainty about it goes once their unit is known. Zero or less means none. "
            f"It can be compared between any maps of this target.",
            held_out=evaluation.information,
            detail=evaluation.information.detail if evaluation.information else _NO_INTERVAL,
        )
    if target and quality.entropy is not None:
        overall = entropy(np.bincount(target.codes[target.known]), base=2)
        add(
            "entropy",
            "Entropy (in-sample)",
            quality.entropy,
            ".3f",
            f"How mixed “{target.name}” is within a unit, in bits: 0 is pure, and the whole table "
            f"has {overall:.3f}. It is measured on the map’s own rows and falls with more units "
            f"even by chance, so it is no proof of a pattern.",
        )
    add(
        "mse",
        "MSE",
        quality.mse,
        ".3g",
        "The mean squared distance from a row to its unit, per column. Lower is a closer fit. "
        "Compare it only between maps with the same columns, scaling, weights and distances.",
    )
    add(
        "quantization_error",
        "Quantisation error",
        quality.quantization_error,
        ".3g",
        "The mean distance from a row to its unit, over all of the map’s columns together. "
        "A few far-off rows sway it less than they sway MSE.",
    )
    add(
        "topographic_error",
        "Topographic error",
        quality.topographic_error,
        ".1%",
        "The share of rows whose two closest units are not neighbours. The lower it is, the more "
        "safely nearness on the map can be read as likeness.",
    )
    return found
