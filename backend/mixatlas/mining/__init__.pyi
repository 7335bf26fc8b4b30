from .splits import Line as Line
from .splits import Threshold as Threshold
from .splits import ValueSet as ValueSet
from .tree import ROOT as ROOT
from .tree import Tree as Tree
from .views import Range as Range
from .workspace import Workspace as Workspace
