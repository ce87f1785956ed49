"""One function for each algorithm of the Toolbox. It needs no QGIS.

A function's keywords are the algorithm's parameters in lower case. It takes paths, and xarray,
pandas and GeoPandas objects, and its result holds such objects.
"""

from ..algorithms.errors import Cancelled as Cancelled
from ..algorithms.errors import InputError as InputError
from ..algorithms.progress import Progress as Progress
from .connectivity.anomalies import anomalies as anomalies
from .connectivity.correlation_map import correlation_map as correlation_map
from .connectivity.length_scales import length_scales as length_scales
from .connectivity.network_length_scales import network_length_scales as network_length_scales
from .connectivity.regions import regions as regions
from .connectivity.variable_groups import variable_groups as variable_groups
from .example import example_data as example_data
