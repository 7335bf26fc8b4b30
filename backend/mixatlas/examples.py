"""Tables to try the product on, none of which needs a download.

Examples
--------
>>> subscribers().shape
(5000, 10)
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

# Hsu and Kung's Table 2: departments, drinks, and the mean and deviation of N1 and of N2.
_DRINK_CLASSES = {
    "E": ("EE CE ME BE", "Mocca Latte Iced Mocha", (90, 10), (600, 50)),
    "D": ("VD MD SD ID", "Coke Pepsi 7Up Sprint", (70, 8), (800, 40)),
    "M": ("BM IM FM", "AppleJuice OrangeJuice PeachJuice GrapeJuice", (40, 5), (300, 10)),
    "S": ("PS CS ES", "OolongTea GreenTea BlackTea PuerhTea", (10, 2), (100, 5)),
}
_DRINK_ROWS_PER_CLASS = 400

# Plans, channels, typical months subscribed, hours a week and tickets, and the chance of leaving.
_SUBSCRIBER_TYPES = {
    "trial": ("Free Basic", "Advert Social", 3, 2, 0.5, 0.55),
    "household": ("Family Plus", "Referral Store", 30, 14, 1, 0.08),
    "business": ("Team Enterprise", "Sales Partner", 40, 30, 2, 0.04),
    "frustrated": ("Plus Team", "Search Advert", 14, 6, 7, 0.7),
}
_PLAN_PRICES = {"Free": 0, "Basic": 8, "Plus": 15, "Family": 22, "Team": 60, "Enterprise": 95}

_AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
_STATEMENTS = (
    *("Price decides for me", "I wait for offers", "I try new things"),
    *("I shop by phone", "Quality is worth more", "I stay with a brand"),
)
# The typical answer to each statement from 0 to 4, the typical spend, and the share among
# shoppers under 35 and among older ones.
_SHOPPER_TYPES = {
    "thrifty": ((3.5, 3.5, 1, 1.5, 1, 1.5), 180, 0.25, 0.45),
    "curious": ((1.5, 2, 3.5, 3.5, 2, 0.5), 260, 0.6, 0.1),
    "loyal": ((0.5, 0.5, 1, 1, 3.5, 3.5), 410, 0.15, 0.45),
}
_YOUNG_IN_POPULATION, _YOUNG_IN_SAMPLE = 0.4, 0.15


def drink(random_state: int = 0) -> pd.DataFrame:
    """Generate the 1,600 rows of Hsu and Kung's Drink table.

    Examples
    --------
    >>> list(drink())
    ['Dept', 'Drink', 'N1', 'N2', 'Class']
    """
    rng = np.random.default_rng(random_state)
    size = _DRINK_ROWS_PER_CLASS
    classes = [
        pd.DataFrame(
            {
                "Dept": rng.choice(departments.split(), size),
                "Drink": rng.choice(drinks.split(), size),
                "N1": rng.normal(*n1, size).round(1),
                "N2": rng.normal(*n2, size).round(1),
                "Class": name,
            }
        )
        for name, (departments, drinks, n1, n2) in _DRINK_CLASSES.items()
    ]
    return pd.concat(classes).sample(frac=1, random_state=rng, ignore_index=True)


def subscribers(random_state: int = 0) -> pd.DataFrame:
    """Generate 5,000 fictional subscribers of four types, with two columns of pure noise.

    Examples
    --------
    >>> subscribers().shape
    (5000, 10)
    """
    rng = np.random.default_rng(random_state)
    size = 1250
    types = [
        pd.DataFrame(
            {
                "plan": rng.choice(plans.split(), size),
                "channel": rng.choice(channels.split(), size),
                "months subscribed": np.ceil(rng.gamma(4, months / 4, size)),
                "hours a week": rng.gamma(5, hours / 5, size).round(1),
                "support tickets": rng.poisson(tickets, size),
                "region": rng.choice(["North", "East", "South", "West"], size),
                "age": np.where(rng.random(size) < 0.1, np.nan, rng.integers(18, 75, size)),
                "left": np.where(rng.random(size) < leaving, "Yes", "No"),
            }
        )
        for plans, channels, months, hours, tickets, leaving in _SUBSCRIBER_TYPES.values()
    ]
    frame = pd.concat(types).sample(frac=1, random_state=rng, ignore_index=True)
    for name in ("plan", "channel"):  # One subscriber in six is untypical.
        frame[name] = frame[name].mask(
            rng.random(len(frame)) < 1 / 6, rng.permutation(frame[name].to_numpy())
        )
    discount = rng.uniform(0.8, 1, len(frame))
    frame.insert(2, "monthly fee", (frame["plan"].map(_PLAN_PRICES) * discount).round(2))
    frame.insert(0, "subscriber id", [f"S-{number:05}" for number in range(1, len(frame) + 1)])
    return frame


def survey(random_state: int = 0) -> pd.DataFrame:
    """Generate 1,500 fictional answers of three types of shopper, with too few from the young.

    Under-35s are 40% of the population but 15% of the sample, which ``survey_weight`` corrects.

    Examples
    --------
    >>> round(survey()["survey_weight"].mean().item(), 1)
    1.0
    """
    rng, size = np.random.default_rng(random_state), 1500
    answers, spend, if_young, if_older = map(np.array, zip(*_SHOPPER_TYPES.values(), strict=True))
    is_young = rng.random(size) < _YOUNG_IN_SAMPLE
    types = np.where(is_young, rng.choice(3, size, p=if_young), rng.choice(3, size, p=if_older))
    steps = rng.normal(answers[types], 0.8).round().clip(0, 4).astype(int)
    frame = pd.DataFrame(np.array(_AGREEMENT)[steps], columns=_STATEMENTS)
    frame.insert(0, "respondent id", [f"R-{number:04}" for number in range(1, size + 1)])
    frame["age"] = np.where(is_young, rng.integers(18, 35, size), rng.integers(35, 80, size))
    frame["monthly spend"] = rng.gamma(8, spend[types] / 8).round()
    young = _YOUNG_IN_POPULATION / _YOUNG_IN_SAMPLE
    older = (1 - _YOUNG_IN_POPULATION) / (1 - _YOUNG_IN_SAMPLE)
    return frame.assign(survey_weight=np.where(is_young, young, older).round(3))


def breast_cancer() -> pd.DataFrame:
    """Return the Wisconsin diagnostic table that scikit-learn bundles.

    Examples
    --------
    >>> sorted(set(breast_cancer()["diagnosis"]))
    ['benign', 'malignant']
    """
    from sklearn.datasets import load_breast_cancer  # Slow to import, and rarely needed.

    bundle = load_breast_cancer(as_frame=True)
    return bundle.data.assign(diagnosis=bundle.target_names[bundle.target])


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    target: str
    make: Callable[[], pd.DataFrame]


EXAMPLES = {
    "subscribers": Example(
        "Subscribers",
        "5,000 fictional customers with numbers, categories and gaps. Who leaves?",
        "left",
        subscribers,
    ),
    "drink": Example(
        "Drink",
        "Hsu and Kung’s table of departments and drinks. See the hierarchies find its groups.",
        "Class",
        drink,
    ),
    "breast-cancer": Example(
        "Breast cancer",
        "30 measurements of 569 tumours, from Wolberg, Street and Mangasarian. Which few matter?",
        "diagnosis",
        breast_cancer,
    ),
}
