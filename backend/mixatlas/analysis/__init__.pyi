from .pipeline import Analysis as Analysis
from .pipeline import analyze as analyze
