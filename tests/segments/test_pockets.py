import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from mixatlas import Explorer, read_table
from mixatlas.errors import MixatlasError, TargetError
from mixatlas.figures import map_figure
from mixatlas.reports.export import write_rows_csv
from mixatlas.segments.pockets import Pockets


@pytest.fixture(scope="module")
def frame():
    """Two planted pockets of a rare class, one of them among the rows that lack an age."""
    rng, n = np.random.default_rng(0), 4000
    frame = pd.DataFrame(
        {
            "months": rng.integers(0, 60, n),
            "plan": rng.choice(["basic", "plus", "max", None], n),
            "age": np.where(rng.random(n) < 0.1, np.nan, rng.normal(45, 12, n).round(1)),
            "shop": rng.choice([*"abcdefghijkl"], n),
            "noise": rng.normal(size=n),
        }
    )
    first = (frame.months < 10) & (frame.plan == "basic")
    second = (frame.months >= 30) & frame.age.isna()
    risk = np.select([first, second], [0.7, 0.35], 0.02)
    return frame.assign(
        left=np.where(rng.random(n) < risk, "yes", "no"), spend=rng.gamma(4, 5 + 30 * risk).round(2)
    )


@pytest.fixture(scope="module")
def churn(explore, frame):
    return explore(frame, target="left", columns=list(frame.columns[:5]))


def exported(explorer):
    file = io.BytesIO()
    write_rows_csv(explorer, file)
    return pd.read_csv(io.BytesIO(file.getvalue()))


def meets(rows, rule):
    """Apply a rule with plain pandas."""
    inside = pd.Series(True, rows.index)
    for test in rule.conditions:
        cells = rows[test.column]
        if test.values is not None:
            inside &= cells.astype(object).fillna("(missing)").isin(test.values) != test.negated
        else:
            low = -np.inf if test.at_least is None else test.at_least
            inside &= cells.between(low, np.inf if test.below is None else test.below, "left")
    return inside


def recount(explorer, response, weight=lambda rows: pd.Series(1, rows.index)):
    rows, pockets = exported(explorer), explorer.pockets()
    weights = weight(rows)
    held_out, cases = weights * rows.held_out, weights * rows.held_out * response(rows)
    insides = [meets(rows, pocket.rule) for pocket in pockets]
    assert sum(insides).max() == 1
    for pocket, inside in zip(pockets, insides, strict=True):
        rate = cases[inside].sum() / held_out[inside].sum()
        assert (pocket.rows, pocket.held_out_rows) == (inside.sum(), (held_out[inside] > 0).sum())
        assert pocket.share == pytest.approx(weights[inside].sum() / weights.sum())
        assert pocket.low < pocket.rate == pytest.approx(rate)
        assert pocket.lift == pytest.approx(rate / (cases.sum() / held_out.sum()))
        assert pocket.share_of_cases == pytest.approx(cases[inside].sum() / cases.sum())
        assert (inside == (explorer.found_pockets.numbers == pocket.number)).all()
    assert [p.rate for p in pockets] == sorted((p.rate for p in pockets), reverse=True)


def texts(explorer):
    return [{each.text for each in pocket.rule.conditions} for pocket in explorer.pockets()]


def test_planted_pockets_are_found_and_recounted(churn):
    assert texts(churn) == [
        {"months is 9 or less", "plan is basic"},
        {"months is 30 or more", "age is missing"},
    ]
    recount(churn, lambda rows: rows.left == "yes")


def test_pockets_follow_the_class_of_interest(churn):
    other = churn.about("no")
    assert other.found_pockets.listed.positive == "no"
    recount(other, lambda rows: rows.left == "no")
    assert churn.found_pockets.listed.positive == "yes"


def test_pockets_of_a_number_resist_a_wild_value(explore, frame):
    wild = frame.assign(spend=frame.spend.mask(frame.index % 1000 == 1, 3000))
    explorer = explore(wild, target="spend", columns=list(frame.columns[:5]))
    assert texts(explorer)[0] == {"months is 9 or less", "plan is basic"}
    recount(explorer, lambda rows: rows.spend)


def test_pockets_are_weighted(explore, frame):
    weighted = frame.assign(w=np.where(frame.months % 2, 1, 4) * (frame.index % 50 > 0))
    explorer = explore(weighted, target="left", columns=list(frame.columns[:5]), row_weights="w")
    recount(explorer, lambda rows: rows.left == "yes", lambda rows: rows.w)


def test_the_map_shows_where_a_pockets_rows_lie(churn):
    units = map_figure(churn, "pockets", value="2").data[-1]
    shown = {unit for unit, text in enumerate(units.hovertext) if "in pocket 2" in text}
    assert shown == set(churn.analysis.units[churn.found_pockets.numbers == 2])
    with pytest.raises(MixatlasError, match="no pocket 3"):
        map_figure(churn, "pockets", value="3")


def with_codes(explorer, codes):
    target = replace(explorer.analysis.target, codes=codes)
    return Pockets.of(replace(explorer.analysis, target=target), explorer.table, 1)


def test_held_out_labels_measure_pockets_and_do_not_shape_them(churn, frame):
    codes, held_out = churn.analysis.target.codes, churn.analysis.unbiased
    planted = held_out & (frame.shop == "a").to_numpy() & (churn.found_pockets.numbers == 0)
    found = with_codes(churn, np.where(planted, 1, codes))
    assert (found.numbers == churn.found_pockets.numbers).all()

    shuffled = codes.copy()
    shuffled[held_out] = np.random.default_rng(0).permutation(codes[held_out])
    assert with_codes(churn, shuffled).listed.pockets == []


def test_shuffled_labels_give_no_pockets(churn):
    rng = np.random.default_rng(0)
    for _ in range(30):
        listed = with_codes(churn, rng.permutation(churn.analysis.target.codes)).listed
        assert listed.pockets == []
        assert listed.sentence.startswith("No short rule")


def test_pockets_need_a_target_and_held_out_rows(churn):
    def changed(**changes):
        return Explorer(replace(churn.analysis, **changes), churn.table, digest=churn.digest)

    none_held_out = changed(unbiased=np.zeros_like(churn.analysis.unbiased))
    assert none_held_out.pockets() == []
    assert none_held_out.found_pockets.listed.sentence.startswith("No rows were held out")
    with pytest.raises(TargetError, match="no target"):
        changed(target=None).pockets()


def test_telcos_pockets_are_recounted_and_match_a_trees_best_leaf(explore, data):
    table = read_table(data / "as-found" / "Telco-Customer-Churn.csv")
    columns = ["tenure", "Contract", "InternetService", "TechSupport", "MonthlyCharges"]
    explorer = explore(table, target="Churn", columns=columns)
    recount(explorer, lambda rows: rows.Churn == "Yes")

    cells, left = pd.get_dummies(table.frame[columns]), table.frame.Churn == "Yes"
    held_out = explorer.analysis.unbiased
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(
        cells[~held_out], left[~held_out]
    )
    best = left[held_out].groupby(tree.apply(cells[held_out])).mean().max()
    assert explorer.pockets()[0].rate > best - 0.03
