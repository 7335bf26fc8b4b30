from .candidate import Retrained as Retrained
from .candidate import retrain as retrain
from .holds import UnusableTable as UnusableTable
from .movement import Members as Members
from .movement import who_moved as who_moved
from .report import DEFAULT_TOLERANCE as DEFAULT_TOLERANCE
from .report import RunReport as RunReport
