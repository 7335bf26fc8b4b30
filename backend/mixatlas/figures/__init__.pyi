from .counts import count_figure as count_figure
from .map import map_figure as map_figure
from .mining import confusion_figure as confusion_figure
from .mining import parallel_coordinates as parallel_coordinates
from .mining import scatter_matrix as scatter_matrix
from .segments import profile_figure as profile_figure
from .segments import target_figure as target_figure
