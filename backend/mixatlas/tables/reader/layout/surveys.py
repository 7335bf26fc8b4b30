"""The headers that Qualtrics, SurveyMonkey and online forms write, and their housekeeping."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, chain

from mixatlas.tables.reader.columns.labels import fold
from mixatlas.tables.reader.layout.column_names import are_units, carried
from mixatlas.tables.reader.layout.outline import Outline
from mixatlas.tables.reader.sheet import unique_names
from mixatlas.tables.reading import Reading

_ROW_KEY = re.compile(r"responseid|respondentid")
_SIGN = re.compile(
    r"collectorid|ipaddress|distributionchannel|recordeddate|responseset|durationinseconds"
    r"|userlanguage|externalreference|externaldatareference"
)
"""With a row's key, such a name shows a survey tool's export. Names are in small letters only."""
_STAMPS = (
    r"timestamp|zeitstempel|horodateur|marcatemporal|carimbodedatahora|tijdstempel"
    r"|informazionicronologiche|completiontime"
)
_OF_ANY_TOOL = re.compile(
    rf"{_ROW_KEY.pattern}|{_SIGN.pattern}|{_STAMPS}|starttime|lastmodifiedtime|id"
    r"|(?:recipient)?(?:firstname|lastname|name|email|emailaddress)|username"
)
_OF_SURVEY_TOOLS = re.compile(
    r"startdate|enddate|status|responsetype|progress|finished|customdata|qrecaptchascore"
    r"|location(?:latitude|longitude|accuracy)|qrelevantid.*|q(?:\w+click|pagesubmit|clickcount)"
)
"""Names that are housekeeping in a survey tool's export, but may be questions in a form."""
_ANSWER_HEADINGS = ("Response", "Open-Ended Response")
_GRID_ITEM = re.compile(r"(.+?) ?\[(.+)\]")
_FILLERS = re.compile(
    r"(?i)a|an|the|of|to|in|on|at|for|with|by|about|from|and|or|is|are|was|were|be|do|does|did|have"
    r"|has|would|will|how|what|which|that|this|it|i|my|you|your|our|we|please|following|any|all"
    r"|select|check|apply|much|these|those"
)
_LONGEST_NAME = 32


@dataclass(frozen=True)
class SurveyHeader:
    tool: str
    start: int
    """Where it starts among the rows that are not empty."""
    height: int
    names: list[str]
    labels: list[str]


def find_survey_header(outline: Outline, like: Reading) -> SurveyHeader | None:
    """Return the header of a survey's export, which may stand under a few titles."""
    if outline.grid.shape[1] > 5000 and not housekeeping(_row(outline, 0)[:30]):
        return None
    rows = [_row(outline, at) for at in range(min(len(outline.rows), 8))]
    for start in range(len(rows) - 1):
        found = _qualtrics(rows, start) or _survey_monkey(rows, start) or _form(rows, start)
        if found:
            found = _named_as_before(found, like)
            # If an earlier version was read without the survey's header, keep the names that it
            # had.
            lost = "\n".join(set(like.written).difference(found.names))
            cells = filter(None, chain(*rows[start : start + found.height]))
            return found if like.labels or not any(cell in lost for cell in cells) else None
        if not outline.is_sparse(outline.rows[start]):
            break
    return None


def housekeeping(names: list[str], is_survey: bool = False) -> list[str]:
    """Return the columns that a survey tool adds of its own accord, if the names show one."""
    keys = list(map(_key, names[:30]))
    is_tool = any(map(_SIGN.fullmatch, keys)) + any(map(_ROW_KEY.fullmatch, keys)) + is_survey > 1
    if not is_tool and not is_survey:
        return []
    patterns = [_OF_ANY_TOOL, _OF_SURVEY_TOOLS] if is_tool else [_OF_ANY_TOOL]
    return [name for name in names if any(p.fullmatch(_key(name)) for p in patterns)]


def _key(name: str) -> str:
    return re.sub(r"[\W\d_]", "", name.lower())


def _row(outline: Outline, at: int) -> list[str]:
    return [" ".join(cell.split()) for cell in outline.grid.row(outline.rows[at])]


def _qualtrics(rows: list[list[str]], start: int) -> SurveyHeader | None:
    """Read short names, then questions, then perhaps a row such as {"ImportId":"QID1"}."""
    names, questions, third = [*rows[start : start + 3], []][:3]
    has_ids = any(re.match(r"\{\W*ImportId", cell) for cell in third[:30])
    if not has_ids and not (housekeeping(questions) and all(names[:3])):
        return None
    # Older exports name their metadata columns V1 to V10, so those take the question's text.
    names = [q if re.fullmatch(r"V\d+", n) else n for n, q in zip(names, questions, strict=True)]
    labels = [q.replace(" - Selected Choice", "") for q in questions]
    return SurveyHeader("Qualtrics", start, 2 + has_ids, names, labels)


def _survey_monkey(rows: list[list[str]], start: int) -> SurveyHeader | None:
    """Read questions, each above "Response" or above its items, which spread to the right."""
    questions, items = rows[start : start + 2]
    n_headings = sum(item in _ANSWER_HEADINGS for item in items)
    is_keyed = not items[0] and (n_headings or _key(questions[0]) == "respondentid")
    # An export that has lost its first columns is recognised by a heading such as "Response" that
    # no row of data has.
    recurs = any(cell in _ANSWER_HEADINGS for cell in chain(*rows[start + 2 :]))
    if not is_keyed and (n_headings < 1 + all(questions) or recurs):
        return None
    spread = accumulate(questions, carried)
    pairs = [
        (question if own or item else "", "" if item in _ANSWER_HEADINGS else item)
        for own, question, item in zip(questions, spread, items, strict=True)
    ]
    return _from_questions("SurveyMonkey", start, 2, pairs)


def _form(rows: list[list[str]], start: int) -> SurveyHeader | None:
    """Read a time stamp and questions, in which a grid's items stand as "Question [Item]"."""
    names = rows[start]
    found = [_GRID_ITEM.fullmatch(name) for name in names]
    pairs = [(at[1], at[2]) if at else (name, "") for name, at in zip(names, found, strict=True)]
    stems = Counter(question for question, item in pairs if item and question.count(" ") > 1)
    asks = any(name.count(" ") > 1 and re.search(r"(?i)\?|\byour?\b", name) for name in names)
    is_stamped = any(re.fullmatch(_STAMPS, _key(name)) for name in [*names[:3], names[-1]])
    if not is_stamped or not (asks or max(stems.values(), default=0) > 1):
        return None
    return _from_questions("a form", start, 1 + are_units(rows[start + 1]), pairs)


def _from_questions(
    tool: str, start: int, height: int, pairs: list[tuple[str, str]]
) -> SurveyHeader:
    """Keep a short question as the name. Give any other its number and its main words."""
    own = set(housekeeping([question for question, _ in pairs], True))
    asked = dict.fromkeys(question for question, _ in pairs if question and question not in own)
    numbers = {question: number for number, question in enumerate(asked, 1)}
    names = [
        f"Q{numbers[question]} {_main_words(item or question)}"
        if question in numbers and (item or len(question) > _LONGEST_NAME)
        else question or item
        for question, item in pairs
    ]
    labels = [" - ".join(filter(None, pair)) for pair in pairs]
    return SurveyHeader(tool, start, height, names, labels)


def _main_words(text: str) -> str:
    if len(text) <= _LONGEST_NAME:
        return text
    words = [word for word in re.findall(r"\w[\w'’/-]*", text) if not _FILLERS.fullmatch(word)]
    heads = list(accumulate(words or [text], "{} {}".format))
    return next((h for h in reversed(heads) if len(h) <= _LONGEST_NAME), heads[0][:_LONGEST_NAME])


def _named_as_before(header: SurveyHeader, like: Reading) -> SurveyHeader:
    """Know a question by its words, since adding one to a form renumbers those after it."""
    labels = {name: rule.label or name for name, rule in like.columns.items()}
    pairs = list(zip(_distinct(header.names), header.labels, strict=True))
    earlier = {fold(name): name for name in like.columns.keys() - {name for name, _ in pairs}}
    if header.tool != "Qualtrics":
        earlier |= {fold(label): name for name, label in labels.items()}
    names = [name if labels.get(name) == q else earlier.pop(fold(q), name) for name, q in pairs]
    return replace(header, names=_distinct(names))


def _distinct(names: list[str]) -> list[str]:
    return [name and unique for name, unique in zip(names, unique_names(names, []), strict=True)]
