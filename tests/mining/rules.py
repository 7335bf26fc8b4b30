"""Evaluate a tree's rules from their wording alone, sharing no code with the product."""

import re

import pandas as pd


def _number(text):
    return float(text.replace(",", ""))


def holds(text, row):
    column, claim, or_missing = re.fullmatch(
        r"(.+?) is (.+?)( \(or [a-z ]*missing\))?", text
    ).groups()
    line = re.fullmatch(r"(under|at least) (\S+) × (.+) ([+-]) (\S+)", claim)
    if pd.isna(row[column]) or (line and pd.isna(row[line[3]])):
        return bool(or_missing) or claim == "missing"
    value = row[column]
    if line:
        under = value < _number(line[2]) * row[line[3]] + _number(line[4] + line[5])
        return under == (line[1] == "under")
    if claim in ("known", "missing"):
        return claim == "known"
    if edge := re.fullmatch(r"(?:under|before) (.+)|(.+) or (?:more|later)", claim):
        read = pd.Timestamp if isinstance(value, pd.Timestamp) else _number
        return value < read(edge[1]) if edge[1] else value >= read(edge[2])
    listed = re.sub("^(not|neither) ", "", claim)
    return (value in re.split(", | n?or ", listed)) == (listed == claim)


def classes_by_rules(rules, frame):
    """Give each row the class of the one rule, a pair of conditions and class, that it meets."""
    classes = []
    for row in frame.to_dict("records"):
        (label,) = [label for texts, label in rules if all(holds(text, row) for text in texts)]
        classes.append(label)
    return classes
