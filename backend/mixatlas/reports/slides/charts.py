"""Native bar charts, each with a small workbook behind it for "Edit data"."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from pptx.chart.chart import Chart
from pptx.chart.data import ChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.util import Pt

from mixatlas.reports.export import write_xlsx
from mixatlas.reports.look import INK, RULE
from mixatlas.reports.slides.deck import Box, rgb
from mixatlas.reports.text_fit import fit

# The share of a chart's width for labels. Past half, PowerPoint cuts them itself.
_LABELS_SHARE = 0.42


class _ChartData(ChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """The chart's workbook. In python-pptx's own, a label such as "=1+1" is a formula."""
        columns = {" ": pd.array([category.label for category in self.categories], "str")}
        frame = pd.DataFrame(columns | {each.name: each.values for each in self})
        file = io.BytesIO()
        write_xlsx(frame, file, "Sheet1")
        return file.getvalue()


def add_bars(
    slide: Slide,
    box: Box,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    colours: Sequence[str],
    number_format: str,
    size: int,
) -> None:
    """Add a chart of horizontal bars, with their values written beside them.

    ``colours`` has one colour for each series or, if there is only one series, for each bar.
    """
    room = _LABELS_SHARE * box.width, max(0.85 * box.height / len(labels), 1.2 * size)
    labels = [fit([label], *room, size, size)[0][0] for label in labels]
    data = _ChartData()
    data.categories = [label or " " for label in labels]
    for name, values in series.items():
        data.add_series(name, values)
    frame: Any = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box.emu, data)
    # python-pptx's type hints say that add_chart returns a chart, but it returns the chart's frame.
    chart: Chart = frame.chart
    chart.has_title = chart.has_legend = False
    chart.font.size, chart.font.color.rgb = Pt(size), rgb(INK)
    _style_axes(chart, from_zero=min(map(min, series.values())) >= 0)

    plot = chart.plots[0]
    plot.gap_width, plot.overlap, plot.vary_by_categories = 45, 0, False
    for each in plot.series:
        written = each.data_labels
        written.show_value, written.position = True, XL_LABEL_POSITION.OUTSIDE_END
        written.number_format, written.number_format_is_linked = number_format, False
    parts = plot.series if len(series) > 1 else plot.series[0].points
    for part, colour in zip(parts, colours, strict=True):
        part.format.fill.solid()
        part.format.fill.fore_color.rgb = rgb(colour)
    # Without this, PowerPoint paints a bar of its own colour white where it is negative.
    for index in chart.element.xpath(".//c:dPt/c:idx"):
        index.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))


def _style_axes(chart: Chart, from_zero: bool) -> None:
    labels, scale = chart.category_axis, chart.value_axis
    labels.reverse_order, labels.major_tick_mark = True, XL_TICK_MARK.NONE
    labels.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    labels.format.line.color.rgb = rgb(RULE)
    scale.visible = scale.has_major_gridlines = False
    if from_zero:
        scale.minimum_scale = 0
