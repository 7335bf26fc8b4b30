"""Scales, refusal codes, multiple choice, and the exports of survey tools."""

import io

import numpy as np
import pandas as pd
import pytest

from mixatlas import Explorer, Model, analyze
from mixatlas.errors import ColumnError
from mixatlas.tables import AmbiguityError, Reading, conform


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly Agree",
        "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
        "Very dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Extremely satisfied",
        "Not at all important|Not so important|Slightly important|Important|Very important",
        "Very unfavorably|Neither favorably nor unfavorably (neutral)|Very favorably",
        "Very difficult|Difficult|Easy",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Less than once a month|Monthly|A few times a month|Once a week"
        "|2-3 times a week|Daily",
        "Poor|Fair|Good|Very good|Excellent",
        "Under 18|18-24|25–34|35 to 64|65 or older",
        "$0 - $9,999|$10,000 - $99,999|$100,000 to $149,999|$150,000+",
        "<10k|10-20k|20k-100k|>100k",
        "Less than 6 months|6 months to 1 year|1-2 years|More than 2 years",
        "0|1|2|3+",
        "Under 18|18-24 years|25+",
        "0-5 hours per week|6-10 hours per week|More than 10 hours per week",
        "Not well at all|Slightly well|Pretty well|Extremely well",
        "Seldom|Quarterly|Every two weeks|Weekly|Almost every day|Daily|Multiple times a day",
        "1 - Useless|2|3|4|5 - Wonderful",
    ],
)
def test_a_worded_scale_is_ordered(column, scale):
    steps = scale.split("|")
    cells, table = column([*sorted(steps) * 2, "Don't know", "Prefer not to say"])
    assert (table.kinds["x"], cells[-2:]) == ("ordered", [None, None])
    assert list(table.frame["x"].cat.categories) == steps


@pytest.mark.parametrize(
    "words",
    [
        "Agree|Disagree|Banana",
        "Employed|Unemployed|Retired",
        "Yes|No|Don't know",
        "2-1|0-3|1-1",
        "1 North|2 South|3 East",
        "Month-to-month|One year|Two year",
        "Day|Week|Month",
    ],
)
def test_other_words_stay_categories(column, words):
    cells, table = column(words.split("|") * 3)
    assert (table.kinds["x"], cells) == ("categorical", words.split("|") * 3)


def test_a_later_answer_takes_its_place_on_the_scale(column):
    reading = column(["Agree", "Neutral", "Strongly agree"])[1].reading
    cells, table = column(["Disagree", "Not sure"], like=reading)
    assert (cells, table.frame["x"].cat.categories[0]) == (["Disagree", None], "Disagree")


@pytest.mark.parametrize("codes", [[98, 99], [-8, -9], [997, 998, 999], [-1, 77, 88], [8, 9]])
def test_refusal_codes_beside_a_short_scale_are_missing(read, codes):
    answers = [1, 2, 3, 4, 5] * 4
    frame = pd.DataFrame(dict.fromkeys("abc", answers + codes))
    frame["one"] = answers + [codes[-1]] * len(codes)
    frame["age"] = np.arange(len(frame)) * 4 + 11
    frame["household"] = answers + [7] * len(codes)
    table = read(frame.to_csv(index=False))
    assert table.frame.isna().sum().tolist() == [len(codes)] * 4 + [0, 0]
    assert conform([{"a": codes[0]}], table.reading, ["a"])["a"].isna().all()
    assert table.as_written()["a"].tolist()[20:] == list(map(str, codes))


@pytest.mark.parametrize(
    "steps", [[-2, -1, 1, 2], [-3, -2, -1, 0, 1, 2], range(-9, 10), range(1, 10)]
)
def test_a_scale_may_have_negative_or_high_steps(read, steps):
    frame = pd.DataFrame(dict.fromkeys("abc", [*steps] * 5))
    assert read(frame.to_csv(index=False)).frame.equals(frame)


TICKED = np.random.default_rng(0).random((120, 5)) < 0.35


def lists(options, separator, ticked=TICKED):
    return [separator.join(np.array(options)[row]) for row in ticked]


@pytest.mark.parametrize(
    ("options", "separator"),
    [
        (["Chat", "Chat bot", "Mail", "Phone", "Shop"], ";"),
        (["Apps (iOS, Android)", "Mail", "Radio", "TV", "Web"], ", "),
        (["1", "2", "3", "4", "10"], ","),
        (["a", "b", "c", "d", "e"], "|"),
    ],
)
def test_multiple_choice_gives_a_column_for_each_option(column, options, separator):
    cells = lists(options, separator)
    table = column(cells)[1]
    names = [f"x: {option}" for option in options]
    assert (list(table.kinds)[2:], table.kinds["x"]) == (names, "text")
    np.testing.assert_array_equal(table.frame[names] == "yes", TICKED)
    one = column([options[1]], like=table.reading)[1].frame
    assert one[names].iloc[0].tolist() == ["no", "yes", "no", "no", "no"]
    assert list(column(cells, kinds={"x": "categorical"})[1].kinds) == ["who", "x"]


def test_two_picks_are_no_decimal_number_unless_the_file_has_those(read):
    frame = pd.DataFrame({"x": lists([*"12345"], ",", TICKED[TICKED.sum(1) < 3]), "n": 0.5})
    assert "x: 5" in read(frame.to_csv(index=False)).kinds
    text = frame.to_csv(index=False, sep=";", decimal=",")
    with pytest.raises(AmbiguityError, match="number or a list") as caught:
        read(text)
    numbers, choices = (read(text, **change.options) for change in caught.value.changes)
    assert (numbers.kinds["x"], choices.kinds["x: 5"]) == ("numeric", "categorical")


@pytest.mark.parametrize(
    "cells",
    [
        ["1,5", "2", "2,5", "3", "3,5", "4,5", "5", "1"],
        ["1,3", "1,7", "2,3", "2,7", "3,3", "3,7", "1", "2", "3"],
        [*(f"{a},{b}" for a in range(1, 6) for b in range(1, 6)), "about 7"],
        ["Paris, France", "Lyon, France", "Paris, Texas", "France"],
        ["Yes, often", "Yes, once", "No, never", "No"],
    ],
)
def test_other_commas_make_no_lists(column, cells):
    assert len(column(cells * 5)[1].kinds) == 2


def test_a_list_is_split_when_scoring(read):
    frame = pd.DataFrame({"via": lists([*"abcde"], ";"), "n": TICKED[:, 2] * 5.5})
    table = read(frame.to_csv(index=False))
    Model.of(Explorer(analyze(table, columns=["via: c", "via: a"]), table)).save(
        file := io.BytesIO()
    )
    model = Model.load(file)
    expected = model.score(table)
    records, spread = frame.to_dict("records"), table.frame.drop(columns="via").to_dict("records")
    as_lists = [row | {"via": [*filter(None, row["via"].split(";"))]} for row in records]
    again = read(frame.to_csv(index=False), like=model.reading)
    for rows in (frame, records, records[:60] + spread[60:], as_lists, again):
        pd.testing.assert_frame_equal(model.score(rows), expected)
    with pytest.raises(ColumnError, match="lacks 'via'"):
        model.score([{"n": 1}])


def test_ticks_are_yes_and_empty_cells_no(read):
    table = read("n,Radio,a,b,town\n1,Radio,x,1,Oslo\n2,,,,\n3,Radio,x,1,Oslo\n")
    assert table.frame.iloc[:, 1:4].to_numpy().T.tolist() == [["yes", "no", "yes"]] * 3
    assert table.frame["town"].isna()[1]
    scored = conform([{"a": None, "b": 1, "Radio": "radio"}], table.reading, ["a", "b", "Radio"])
    assert scored.iloc[0].tolist() == ["no", "yes", "yes"]


QUALTRICS = [
    "StartDate,Status,IPAddress,Progress,Duration (in seconds),ResponseId,Q1,Q2_1",
    "Start Date,Response Type,IP Address,Progress,Duration (in seconds),Response ID,"
    '"How old\nare you?",Where? - Selected Choice - At home',
    ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abcdefgh"),
    "2024-01-31 10:00:00,0,10.0.0.1,100,65,R_1a,34,At home",
    "2024-01-31 11:00:00,0,10.0.0.2,50,12,R_2b,51,",
    "2024-01-31 12:00:00,0,10.0.0.3,0,3,R_3c,,",
]


@pytest.mark.parametrize("lines", [QUALTRICS, QUALTRICS[:2] + QUALTRICS[3:]])
def test_qualtrics(read, lines):
    table = read("\n".join(lines))
    assert list(table.kinds.values()) == [*["text"] * 5, "identifier", "numeric", "categorical"]
    assert table.frame["Q2_1"].tolist() == ["yes", "no", "no"]
    assert table.reading.columns["Q1"].label == "How old are you?"
    assert table.reading.columns["Q2_1"].label == "Where? - At home"
    assert read("\n".join(lines), like=table.reading).frame.equals(table.frame)


def test_a_version_that_took_questions_for_names_keeps_them(read):
    names = [
        "Start Date",
        "Response Type",
        "IP Address",
        "Progress",
        "Response ID",
        "How old are you?",
    ]
    like = Reading(columns={name: {"kind": "text"} for name in names})
    assert read("\n".join(QUALTRICS), like=like).frame["How old are you?"][0] == "34"


def test_survey_monkey(read):
    table = read(
        "Respondent ID,Collector ID,Start Date,Do you cycle?,Which of these do you own?,,"
        "How satisfied are you with the roads in your town?\n"
        ",,,Response,Car,Bike,Response\n"
        "101,7,01/02/2024,Yes,Car,,Satisfied\n102,7,03/02/2024,No,,Bike,Neutral\n"
        "103,7,04/02/2024,No,Car,Bike,Very satisfied\n104,7,04/02/2024,,,,\n"
    )
    assert table.kinds == {
        "Respondent ID": "identifier",
        **dict.fromkeys(["Collector ID", "Start Date"], "text"),
        **dict.fromkeys(["Do you cycle?", "Q2 Car", "Q2 Bike"], "categorical"),
        "Q3 satisfied roads town": "ordered",
    }
    assert table.frame["Q2 Bike"].tolist() == ["no", "yes", "yes", "no"]
    assert table.reading.labels["Q2 Bike"] == "Which of these do you own? - Bike"


def test_survey_monkey_without_its_housekeeping(read):
    table = read("Do you cycle?,What do you own?,\nResponse,Car,Bike\nYes,Car,\nNo,,Bike\n")
    assert table.frame["Q2 Car"].tolist() == ["yes", "no"]
    assert len(read("a,b\nResponse,Response\nRequest,Response\n").frame) == 2


def test_a_form_is_known_by_its_questions_when_one_is_added(read):
    question = "How many hours do you spend on the road in a week?"
    header = f"{question},Rate our shop [Price],Rate our shop [Staff]"
    rows = "1/2/2024 9:00:00,a@example.org,{0}5,Good,Poor\n"
    rows += "1/2/2024 9:05:00,b@example.org,{0}7,Fair,Good\n"
    table = read(f"Timestamp,Email Address,{header}\n{rows.format('')}")
    assert list(table.kinds)[2:] == ["Q1 many hours spend road week", "Q2 Price", "Q2 Staff"]
    assert list(table.kinds.values())[:3] == ["text", "text", "numeric"]
    later = read(f"Timestamp,Email Address,Age?,{header}\n{rows.format('30,')}", like=table.reading)
    assert later.frame.drop(columns="Age?").equals(table.frame)
    assert read(f"{question},n\n4,1\n", like=table.reading).frame[list(table.kinds)[2]][0] == 4


def test_questions_that_are_alike_keep_their_own_names_and_labels(read):
    text = "Timestamp,Status,Why do you say so?,Why do you say so?\n2024-01-31,Single,1,2\n"
    table = read(text)
    assert table.kinds["Status"] == "categorical"
    assert read(text, like=table.reading).frame.iloc[0, 2:].to_dict() == {
        "Why do you say so?": 1,
        "Why do you say so? (2)": 2,
    }


def test_a_log_with_a_time_stamp_is_no_form(read):
    table = read("Timestamp,Speed [m/s],Heat [C]\n2024-01-31 10:00,1.5,2\n2024-01-31 11:00,2,3\n")
    assert table.kinds == {"Timestamp": "date", "Speed [m/s]": "numeric", "Heat [C]": "numeric"}
