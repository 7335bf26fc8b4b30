from . import export as export
from .page import report_html as report_html
from .page import write_report as write_report
from .slides import write_slides as write_slides
from .workbook import write_workbook as write_workbook
