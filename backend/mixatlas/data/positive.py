"""Guess which class of a target a user cares about."""

import re

import numpy as np

_ABOUT_EVEN = 0.55
_AFFIRMATIVE = re.compile(r"yes|true|positive|pos|ja|oui|s[ií]|sim")
_AFFIRMATIVE_OF_TWO = {("0", "1"), ("-1", "1"), ("n", "y"), ("f", "t")}
_EVENT = re.compile(
    r"(churn|attrit|fraud|default|cancel|fail|malignan|convert|terminat|resign|delinquen)\w*"
    r"|(left|lost|bad|dead|died|deceased|sick|spam|dropout|charged off)\b"
)
_NEGATION = re.compile(r"\b(no|not|non|never)\b")


def default_positive(labels: list[str], counts: np.ndarray) -> str:
    """Return the class of interest, given each class's label and rows.

    Words decide first: a yes, then an event such as churn or fraud. Otherwise it is the rarer of
    two classes, or the second if they are about even. Of more classes it is the largest, unless
    that holds most rows and so is the norm; then it is the next.

    Examples
    --------
    >>> default_positive(["Churned", "Joined", "Stayed"], np.array([1869, 454, 4720]))
    'Churned'
    >>> default_positive(["No", "Yes"], np.array([39, 61]))
    'Yes'
    """
    words = [*map(_plain, labels)]
    if (pair := tuple(sorted(words))) in _AFFIRMATIVE_OF_TWO:
        return labels[words.index(pair[1])]
    largest_first = np.argsort(-counts, kind="stable").tolist()
    for matches in (_AFFIRMATIVE.fullmatch, names_an_outcome):
        for code in largest_first:
            if matches(words[code]):
                return labels[code]
    if len(labels) == 2:
        return labels[int(counts[1] <= _ABOUT_EVEN * counts.sum())]
    return labels[largest_first[int(len(labels) > 1 and counts.max() > counts.sum() / 2)]]


def names_an_outcome(label: str) -> bool:
    """Tell whether a class is a yes, or an event such as churn or fraud."""
    word = _plain(label)
    return bool(_AFFIRMATIVE.fullmatch(word) or _EVENT.match(word)) and not _NEGATION.search(word)


def _plain(label: str) -> str:
    return label.casefold().replace("_", " ").strip()
