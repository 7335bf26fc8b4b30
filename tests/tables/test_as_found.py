"""Files as people publish them, read with no options."""

from collections import Counter
from functools import cache

import pandas as pd
import pytest

from mixatlas import read_table

CREDIT = "default of credit card clients.xlsx"


@pytest.fixture(scope="module")
def found(data):
    return cache(lambda name: read_table(data / "as-found" / name))


def hinted(table, words):
    return {name for finding in table.findings if words in finding.text for name in finding.columns}


@pytest.mark.parametrize(
    ("name", "n_rows", "kinds", "n_missing"),
    [
        ("adult.data", 1000, {"numeric": 6, "categorical": 9}, 142),
        ("adult.test", 1000, {"numeric": 6, "categorical": 9}, 131),
        ("bank-additional.csv", 2000, {"numeric": 10, "categorical": 11}, 0),
        ("credit-g.arff", 1000, {"numeric": 7, "categorical": 14}, 0),
        ("Corel5k-test-sparse.arff", 500, {"categorical": 873}, 0),
        ("Telco-Customer-Churn.csv", 2000, {"identifier": 1, "numeric": 4, "categorical": 16}, 5),
        ("titanic.csv", 891, {"identifier": 2, "text": 2, "numeric": 6, "categorical": 2}, 866),
        ("AirQualityUCI.csv", 2000, {"date": 1, "ordered": 1, "numeric": 13}, 2661),
        ("SeoulBikeData.csv", 3000, {"date": 1, "numeric": 10, "categorical": 3}, 0),
        ("Financial Sample.csv", 700, {"date": 1, "numeric": 10, "categorical": 5}, 0),
        (CREDIT, 1000, {"identifier": 1, "numeric": 24}, 0),
        ("deaths.xlsx", 10, {"identifier": 1, "categorical": 2, "numeric": 1, "date": 2}, 0),
        ("heart_disease.tab", 303, {"numeric": 6, "categorical": 8}, 6),
        ("animal.dat", 16, {"numeric": 16, "identifier": 1}, 0),
    ],
)
def test_shape_kinds_and_missing_cells(found, data, name, n_rows, kinds, n_missing):
    table = found(name)
    assert (len(table.frame), table.frame.isna().sum().sum()) == (n_rows, n_missing)
    assert Counter(table.kinds.values()) == kinds
    again = read_table(data / "as-found" / name, like=table.reading)
    pd.testing.assert_frame_equal(again.frame, table.frame)


@pytest.mark.parametrize(
    ("name", "column", "counts"),
    [
        ("adult.data", "Column 15", {"<=50K": 768, ">50K": 232}),
        ("adult.test", "Column 15", {"<=50K.": 760, ">50K.": 240}),
        ("bank-additional.csv", "y", {"no": 1789, "yes": 211}),
        ("credit-g.arff", None, {"good": 700, "bad": 300}),
        ("Telco-Customer-Churn.csv", "Churn", {"No": 1474, "Yes": 526}),
        (CREDIT, "default payment next month", {0: 786, 1: 214}),
        ("heart_disease.tab", None, {"0": 164, "1": 139}),
    ],
)
def test_classes(found, name, column, counts):
    assert found(name).frame[column or found(name).target].value_counts().to_dict() == counts


def test_values(found, data):
    sales = found("Financial Sample.csv").frame
    assert sales["Profit"].sum() == pytest.approx(16_893_702.29, abs=0.005)
    assert ((sales["Profit"] < 0).sum(), (sales["Discounts"] == 0).sum()) == (58, 53)
    assert (sales["Discount Band"] == "None").sum() == 53
    assert (sales["Date"].dt.month == sales["Month Number"]).all()
    days = found("AirQualityUCI.csv").frame["Date"]
    assert (days.min(), days.max()) == (pd.Timestamp("2004-03-10"), pd.Timestamp("2004-06-02"))
    assert "Temperature(°C)" in found("SeoulBikeData.csv").kinds
    assert (found("Corel5k-test-sparse.arff").frame == "1").sum().sum() == 6320
    assert read_table(data / "as-found/deaths.xlsx", sheet="other").frame.shape == (10, 6)


def test_hints(found):
    assert hinted(found("bank-additional.csv"), "999 lies outside") == {"pdays"}
    assert "SeniorCitizen" in hinted(found("Telco-Customer-Churn.csv"), "may be codes")
    assert {"Pclass", "Survived"} <= hinted(found("titanic.csv"), "may be codes")
    codes = {"SEX", "EDUCATION", "MARRIAGE", "PAY_0", *(f"PAY_{n}" for n in range(2, 7))}
    assert hinted(found(CREDIT), "may be codes") == codes | {"default payment next month"}
