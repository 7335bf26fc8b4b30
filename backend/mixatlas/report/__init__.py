"""Files that explain an analysis to someone who never saw the tool: a page, slides, a workbook."""

from mixatlas.report.page import report_html, write_report
from mixatlas.report.slides import write_slides
from mixatlas.report.workbook import write_workbook

__all__ = ["report_html", "write_report", "write_slides", "write_workbook"]
