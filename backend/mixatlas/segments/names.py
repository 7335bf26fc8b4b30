"""Names that say in a few words what sets a segment apart: "High produce, high meat"."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from mixatlas._core.wording import shorten
from mixatlas.analysis import Analysis
from mixatlas.data.coding import MISSING_LABEL
from mixatlas.segments.conditions import Condition, condition_of
from mixatlas.segments.rules import RuleFinder
from mixatlas.segments.segmentation import Segmentation

_MOST_LETTERS = 60
_MOST_LETTERS_A_COLUMN = 28
_MOST_VALUES = 2
# A column with this few numbers holds codes or counts, so quote them instead of "high" or "low".
_FEW_NUMBERS = 5
_LEAST_COVERAGE = 0.7
"""A trait must be true of this share of the segment's rows, or the name would mislead."""
# The least strength of a name's first, second and third trait.
_LEAST_STRENGTHS = (0.01, 0.22, 0.35)
# Favours a first trait on a column of the segment's rule, so that name and rule agree.
_RULE_BONUS = 0.15
_SAME_ROWS = 0.99

_YES = re.compile(r"(?i)yes|y|true|t|1")
_NO = re.compile(r"(?i)no|n|false|f|0")
# "Married" needs no column name to be understood; "High", "B" and "3" do.
_CRYPTIC = re.compile(r"(?i).{0,2}|no\b.*|none|other|unknown|low|medium|high|normal|\(.*|.*\d.*")
_LEVELS = ("very low", "low", "mid", "high", "very high")
_LEVEL_EDGES = (0.1, 0.38, 0.62, 0.9)  # The share of all rows below the segment's median.


class Trait(NamedTuple):
    """Something that most of a segment's rows have, and few of the others."""

    condition: Condition
    words: str
    """With ``{}`` for the column's name, unless the value speaks for itself."""
    exact: str
    """The same with the threshold in place of "high" or "low"."""

    def phrase(self, labels: Mapping[str, str], exact: bool) -> str:
        label = labels.get(self.condition.column, self.condition.column)
        before, hole, after = (self.exact if exact else self.words).partition("{}")
        if before and hole and (len(label) > _MOST_LETTERS_A_COLUMN or label.endswith("?")):
            before, after = "", f": {before.strip()}"  # "High How likely are you…" would not read.
        return before + shorten(label, _MOST_LETTERS_A_COLUMN) * bool(hole) + after


def traits_of(finder: RuleFinder, units: np.ndarray) -> list[Trait]:
    """Return up to three traits of the rows under a mask of units, the most telling first.

    A trait's strength is its share inside the segment less its share outside. Each further trait
    is judged mainly against the other rows that the earlier ones let through, so that it tells like
    segments apart, and two columns which say the same are not both named.
    """
    inside = finder.members(units)
    if inside.all() or not inside.any():
        return []
    rule = finder.find(units)
    in_rule = {condition.column for condition in rule.conditions} if rule else set()
    traits: list[Trait] = []
    masks: list[np.ndarray] = []
    rivals, columns = ~inside, list(finder.bins)
    while columns and len(traits) < len(_LEAST_STRENGTHS):
        outside = ~inside / (~inside).sum()
        if rivals.sum() > 0.05 * inside.sum():
            outside = 0.2 * outside + 0.8 * rivals / rivals.sum()
        elif len(traits) > 1:
            break
        found = {name: _strongest(finder, name, inside, outside) for name in columns}
        name = max(found, key=lambda name: found[name][0] + _RULE_BONUS * (name in in_rule))
        in_rule.clear()
        strength, passing = found[name]
        if strength < _LEAST_STRENGTHS[len(traits)]:
            break
        columns.remove(name)
        passed = passing[finder.sampled[name]]
        if all((passed == earlier).mean() < _SAME_ROWS for earlier in masks):
            traits.append(_worded(finder, name, passing, inside))
            masks.append(passed)
            rivals = rivals & passed
    return traits


def labels_of(analysis: Analysis, segmentation: Segmentation) -> dict[str, str]:
    """Return the labels that people gave, over the questions or descriptions in the file."""
    return (analysis.reading.labels if analysis.reading else {}) | segmentation.labels


def name_segments(
    segmentation: Segmentation,
    traits_in: Callable[[np.ndarray], list[Trait]],
    labels: Mapping[str, str],
    keep: Collection[int] = (),
) -> Segmentation:
    """Name each segment that no person has named, but for the ids in ``keep``."""
    taken = {segment.name for segment in segmentation.segments if segment.renamed}
    kept = {s.id: s.name for s in segmentation.segments if s.id in keep and s.name not in taken}
    taken.update(kept.values())
    traits = {
        segment.id: traits_in(segmentation.mask(segment.id))
        for segment in segmentation.segments
        if not (segment.renamed or kept.get(segment.id))
    }
    plain = Counter(_name(own, labels, False) for own in traits.values())
    rules = {name: rule for name, rule in segmentation.name_rules.items() if name in taken}
    segments = []
    for segment in segmentation.segments:
        if (own := traits.get(segment.id)) is not None:
            name = _name(own, labels, False)
            name = _name(own, labels, plain[name] > 1 or name in taken) or f"Segment {segment.id}"
            name = f"{name} ({segment.id})" if name in taken else name
            taken.add(name)
            rules[name] = [trait.condition for trait in own]
            segment = segment.model_copy(update={"name": name})
        segments.append(segment)
    return segmentation.model_copy(update={"segments": segments, "name_rules": rules})


def _name(traits: list[Trait], labels: Mapping[str, str], exact: bool) -> str:
    phrases = [trait.phrase(labels, exact) for trait in traits]
    while len(phrases) > 1 and len(", ".join(phrases)) > _MOST_LETTERS + 20 * (len(phrases) == 2):
        phrases.pop()
    name = shorten(", ".join(phrases), 100)
    is_ours = name.startswith((*(f"{level} " for level in _LEVELS), "no ", "not "))
    return name[0].upper() + name[1:] if is_ours else name


def _strongest(
    finder: RuleFinder, name: str, inside: np.ndarray, outside: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the strength and the bins of a column's best range, or its best one or two values."""
    bins, codes = finder.bins[name], finder.sampled[name]
    n_bins = len(bins.labels)
    own = np.bincount(codes[inside], minlength=n_bins) / inside.sum()
    excess = own - np.bincount(codes, outside, n_bins)
    n_known, places = n_bins - bins.has_missing, np.arange(n_bins)
    if finder.kinds[name] == "categorical":
        ranks = np.argsort(np.argsort(-excess, kind="stable"))
        options = np.array([*(ranks <= last for last in range(_MOST_VALUES)), ranks < n_bins - 1])
        costs = np.array([0, 0.15, 0.15])
    else:
        bounds = np.unique(np.linspace(0, n_known, 30).round())
        starts, stops = bounds[np.array(np.triu_indices(len(bounds), 1))]
        options = (places >= starts[:, None]) & (places < stops[:, None])
        # Prefer a range that is open at one end, which is easier to read.
        costs = 0.1 * ((starts > 0) & (stops < n_known))
        options, costs = np.vstack([options, places == n_known]), np.append(costs, 0.1)
    strengths = np.where(options @ own >= _LEAST_COVERAGE, options @ excess - costs, 0).round(9)
    return float(strengths.max()), options[strengths.argmax()]


def _worded(finder: RuleFinder, name: str, passing: np.ndarray, inside: np.ndarray) -> Trait:
    bins, codes, kind = finder.bins[name], finder.sampled[name], finder.kinds[name]
    everywhere = np.bincount(codes, minlength=len(passing))
    rows = np.bincount(codes[inside], minlength=len(passing))
    condition = condition_of(name, kind, bins, passing, rows)
    exact = "{}" + condition.gist.removeprefix(name)
    if condition.values == [MISSING_LABEL]:
        return Trait(condition, exact, exact)
    if kind == "categorical" or (kind == "numeric" and np.count_nonzero(everywhere) == 2):
        words = _of_values(finder, name, passing & (everywhere > 0), everywhere > 0)
        return Trait(condition, words or exact, words or exact)
    if kind != "numeric" or np.count_nonzero(everywhere) <= _FEW_NUMBERS:
        return Trait(condition, exact, exact)
    known = everywhere[: len(passing) - bins.has_missing]
    median = np.searchsorted(rows[: len(known)].cumsum(), rows[: len(known)].sum() / 2)
    level = np.searchsorted(_LEVEL_EDGES, (known[:median].sum() + known[median] / 2) / known.sum())
    # "Age 26 or more" holds most people, so neither "high age" nor "mid age" would be true to it.
    misleads = (passing[0] and level > 1) or (passing[len(known) - 1] and level < 3)
    return Trait(condition, exact if misleads else f"{_LEVELS[level]} {{}}", exact)


def _of_values(finder: RuleFinder, name: str, passing: np.ndarray, present: np.ndarray) -> str:
    """Word one or two categories, or all but one. A number with two values is a flag, if 0 or 1."""
    labels = np.array(finder.bins[name].labels)
    values, others = labels[passing].tolist(), labels[present & ~passing].tolist()
    if len(values) == 1 and _YES.fullmatch(values[0]) and any(map(_NO.fullmatch, others)):
        return "{}"
    is_flag = any(map(_YES.fullmatch, others))
    if len(values) == 1 and _NO.fullmatch(values[0]) and (is_flag or values[0].lower() == "no"):
        return "no {}"
    if finder.kinds[name] != "categorical":
        return ""
    negated = len(values) > _MOST_VALUES
    values = others if negated else values
    elsewhere = {v for other, bins in finder.bins.items() if other != name for v in bins.labels}
    text = "not " * negated + " or ".join(shorten(value, 30) for value in values)
    needs_column = any(_CRYPTIC.fullmatch(v) or _YES.fullmatch(v) or v in elsewhere for v in values)
    return f"{{}}: {text}" if needs_column or "{}" in text else text
