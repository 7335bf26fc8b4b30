from .map import map_figure as map_figure
from .segments import profile_figure as profile_figure
from .segments import target_figure as target_figure
