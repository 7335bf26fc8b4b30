"""One HTML file that opens offline and explains an analysis to someone who never saw the tool."""

from mixatlas.report.page import report_html, write_report

__all__ = ["report_html", "write_report"]
