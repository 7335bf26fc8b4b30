"""The order of worded answers, such as "Strongly agree", "Twice a week" or "25-34"."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import Any
from unicodedata import normalize

from mixatlas.tables.reader.columns.traits import NON_ANSWERS, SURE_MARKERS

MOST_STEPS = 30
_LADDERS = [
    {words: rank for rank, step in enumerate(ladder.split("<")) for words in step.split("|")}
    for ladder in (
        "never|not at all|none of the time<almost never|hardly ever|very rarely<rarely|seldom"
        "|a little of the time<several days|occasionally|once in a while<sometimes|some of the time"
        "<about half the time|more than half the days<fairly often|quite often|regularly"
        "<often|frequently<usually|most of the time<very often|very frequently"
        "<almost always|nearly always|nearly every day<always|all the time|all of the time",
        "terrible|awful<very poor|very bad<poor|bad<below average<fair<average|ok|okay|neutral"
        "|acceptable|satisfactory<above average<good<very good<great<excellent<outstanding",
        "very low<low<medium|moderate|average<high<very high",
        "none|none at all|not at all<very little|not much<a little|slightly<some|somewhat"
        "<a moderate amount|a fair amount|moderately<quite a bit<a lot|very|very much"
        "<a great deal|extremely",
        "far too little<too little|not enough<about right|just right<too much<far too much",
        "detractor<passive<promoter",
        "definitely not<probably not<maybe|possibly|might or might not<probably|probably yes"
        "<definitely|definitely yes",
    )
]
_STRENGTHS = {
    **{"not at all": -9, "not": -5, "not very": -2, "not so": -2, "not too": -2},
    **{"slightly": 1, "a little": 1, "somewhat": 2, "tend to": 2, "moderately": 3, "fairly": 3},
    **{"rather": 3, "mostly": 4, "": 5, "quite": 5.5, "very": 6, "strongly": 6, "much": 6},
    **{"mildly": 1, "partly": 2, "partially": 2, "pretty": 3, "definitely": 7, "fully": 8},
    **{"highly": 6, "extremely": 7, "completely": 8, "totally": 8},
}
_DEGREE = "|".join(sorted(filter(None, _STRENGTHS), key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_DEGREE}) )?(dis|un|in(?=eff|freq|adeq|app))?(\D+?)(?: ({_DEGREE}))?")
_MIDDLE = re.compile(r"neutral|undecided|neither\b.*|.* nor .*|(?:about )?the same")
_OPPOSITES = {
    **{"difficult": "easy", "hard": "easy", "bad": "good", "negative": "positive"},
    **{"oppose": "support", "worse": "better", "false": "true", "poor": "good"},
}
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}
_TIMES = {
    **{"once": 1, "one": 1, "twice": 2, "two": 2, "couple": 2, "few": 2.5, "three": 3, "four": 4},
    **{"several": 3.5, "multiple": 3.5, "most": 0.7, "almost": 0.9, "nearly": 0.9},
}
_PERIODS = {
    **{"daily": "every day", "everyday": "every day", "annually": "every year"},
    **{"fortnightly": "every 2 weeks", "quarterly": "every 3 months", "other": "2"},
}
_NUMBERED = re.compile(r"\(?(-?\d+)\)?(?:\W+([^\W\d]\D*))?|(\D+?)\W*\((\d+)\)")
_PERIOD = "|".join(_DAYS)
_AMOUNT = re.compile(rf"(\d+(?:[, ]\d{{3}})*(?:\.\d+)?)([km]\b)?\+? ?({_PERIOD})?")
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6}
_BELOW = re.compile(r"[<≤]|\b(?:under|below|less|fewer|younger|up to)\b")
_ABOVE = re.compile(r"[>≥+]|\b(?:over|above|more|older|greater|and up|plus)\b")


def is_non_answer(text: str) -> bool:
    """Tell whether a cell, such as "Don't know", has no place on a scale."""
    return bool(re.fullmatch(rf"(?i){NON_ANSWERS}|{SURE_MARKERS}|na|unknown|-+", text))


def scale_order(values: frozenset[str]) -> tuple[str, ...] | None:
    """Return answers from lowest to highest, then any non-answers. None if they are no scale.

    A scale has three steps or more, and every answer must be understood.

    >>> scale_order(frozenset({"Agree", "Don't know", "Strongly disagree", "Neutral"}))
    ('Strongly disagree', 'Neutral', 'Agree', "Don't know")
    """
    return _order_of_few(values) if 3 <= len(values) <= MOST_STEPS else None


@lru_cache(maxsize=256)
def _order_of_few(values: frozenset[str]) -> tuple[str, ...] | None:
    answers = sorted(value for value in values if not is_non_answer(value))
    ranks = _ranks(
        [
            " ".join(normalize("NFKC", a).lower().replace("_", " ").split()).rstrip(".")
            for a in answers
        ]
    )
    if ranks is None or len(set(ranks)) < 3:
        return None
    ranked = (answer for _, answer in sorted(zip(ranks, answers, strict=True)))
    return (*ranked, *sorted(values.difference(answers)))


def _ranks(answers: list[str]) -> list[Any] | None:
    for ladder in _LADDERS:
        if all(answer in ladder for answer in answers):
            return [ladder[answer] for answer in answers]
    readers: list[Callable[[list[str]], list[Any] | None]] = [_graded, _rates, _ranges, _numbered]
    return next(filter(None, (reader(answers) for reader in readers)), None)


def _graded(answers: list[str]) -> list[float] | None:
    """Rank degrees of one word and its opposite: "very unlikely", "neutral", "likely"."""
    ranks, stems = [], set()
    for answer in answers:
        if _MIDDLE.fullmatch(answer):
            ranks.append(0.0)
        elif found := _GRADED.fullmatch(re.sub("^not (.+) at all$", r"not at all \1", answer)):
            before, negation, stem, after = found.groups("")
            stems.add(_OPPOSITES.get(stem, stem))
            ranks.append(
                _STRENGTHS[before or after] * (-1 if negation or stem in _OPPOSITES else 1)
            )
        else:
            return None
    return ranks if len(stems) == 1 else None


def _rates(answers: list[str]) -> list[float] | None:
    """Rank frequencies such as "2-3 times a week" by how often they come in a day."""
    ranks = []
    for answer in answers:
        for word, plain in _PERIODS.items():
            answer = answer.replace(word, plain)
        period = re.search(
            r"(?:\b(?:a|per|every\b.*?|most) |^(?=\w+ly)|than )(day|week|month|year)", answer
        )
        if not period and answer not in ("never", "rarely", "seldom", "less often"):
            return None
        counts = [
            _TIMES.get(n) or int(n)
            for n in re.findall(r"\w+", answer)
            if n in _TIMES or n.isdecimal()
        ]
        times = (sum(counts) / len(counts) or 1) if counts else 1
        if period and re.search(r"every (?!day|week|month|year)", answer):
            times = 1 / times
        times *= 0.9 if _BELOW.search(answer) else 1.1 if _ABOVE.search(answer) else 1
        ranks.append(times / _DAYS[period[1]] if period else -(answer == "never"))
    return ranks


def _ranges(answers: list[str]) -> list[tuple[float, float]] | None:
    """Rank ranges such as "under 18", "$25k to $50k" and "65+", which must not overlap."""
    spans = []
    amounts = [_AMOUNT.findall("0" if a in ("none", "never") else a) for a in answers]
    has_units = len({unit for found in amounts for _, _, unit in found} - {""}) > 1
    for answer, found in zip(answers, amounts, strict=True):
        ends = [float(re.sub("[, ]", "", n)) * _MULTIPLES[letter] for n, letter, _ in found]
        if not 1 <= len(ends) <= 2:
            return None
        if len(ends) == 2 and not re.search(r"\d.*(?:[-–—,<]|\b(?:to|and|than)\b).*\d", answer):
            return None
        # In "10-20k" the k applies to both ends.
        if not found[0][1] and (low := ends[0] * _MULTIPLES[found[-1][1]]) < ends[-1]:
            ends[0] = low
        units = [_DAYS.get(unit or found[-1][2], 1) if has_units else 1 for _, _, unit in found]
        low, high = ends[0] * units[0], ends[-1] * units[-1]
        if len(ends) == 1:
            low = -math.inf if _BELOW.search(answer) else low
            high = math.inf if _ABOVE.search(answer) else high
        spans.append((low, high))
    ends_in_order = [end for span in sorted(spans) for end in span]
    is_rising = all(low <= high for low, high in pairwise(ends_in_order))
    # Codes such as "A1-2" and "B3-4" differ in more than their numbers.
    starts = {re.sub(r"\d.*", "", a) for a in answers if len(_AMOUNT.findall(a)) == 2}
    # Many single numbers are measurements, of which some are bounds.
    is_ranges = sum(low == high for low, high in spans) < min(7, len(spans))
    return spans if is_rising and is_ranges and len(starts) <= 2 else None


def _numbered(answers: list[str]) -> list[int] | None:
    """Rank "1 - Not at all", "2", "3 - Very much" by number. "1 North", "2 South" are no scale."""
    found = [match for answer in answers if (match := _NUMBERED.fullmatch(answer))]
    words = [text for match in found if (text := match[2] or match[3])]
    if len(found) < len(answers) or not words:
        return None
    is_anchored = 2 <= len(words) <= min(3, len(answers) - 1)
    return [int(match[1] or match[4]) for match in found] if is_anchored or _ranks(words) else None
