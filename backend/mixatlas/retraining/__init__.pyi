from .candidate import Retrained as Retrained
from .candidate import retrain as retrain
from .holds import UnusableTable as UnusableTable
from .report import DEFAULT_TOLERANCE as DEFAULT_TOLERANCE
from .report import RunReport as RunReport
