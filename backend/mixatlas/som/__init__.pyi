from .estimator import GMixSOM as GMixSOM
from .fitted import Assignment as Assignment
from .fitted import FittedMap as FittedMap
from .quality import Quality as Quality
from .quality import held_out_information as held_out_information
from .training import Epoch as Epoch
