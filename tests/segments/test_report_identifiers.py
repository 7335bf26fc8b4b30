"""A report is passed on, so it names nobody unless asked to."""

import re

from mixatlas.reports import report_html


def test_rows_go_by_number_unless_identifiers_are_asked_for(hostile):
    def names_in(page):
        return re.findall(r"&lt;u&gt;(\d+)&lt;/u&gt;", page)

    plain = report_html(hostile)
    assert names_in(plain) == []
    numbers = [int(number) - 1 for number in re.findall(r"<td>Row (\d+)</td>", plain)]
    assert numbers
    assert [*map(int, names_in(report_html(hostile, identifiers=True)))] == numbers
