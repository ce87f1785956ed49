"""One function for each algorithm of the Toolbox. It needs no QGIS.

A function's keywords are the algorithm's parameters in lower case. It takes paths, and xarray,
pandas and GeoPandas objects, and its result holds such objects.
"""

from ..algorithms.errors import Cancelled as Cancelled
from ..algorithms.errors import InputError as InputError
from ..algorithms.progress import Progress as Progress
from .causal.causal_compare import causal_compare as causal_compare
from .causal.causal_discovery import causal_discovery as causal_discovery
from .causal.causal_map import causal_map as causal_map
from .causal.causal_skill import causal_skill as causal_skill
from .classes.classify_samples import classify_samples as classify_samples
from .classes.compare_maps import compare_maps as compare_maps
from .classes.grain_size import grain_size as grain_size
from .classes.sediment_classify import sediment_classify as sediment_classify
from .connectivity.anomalies import anomalies as anomalies
from .connectivity.correlation_map import correlation_map as correlation_map
from .connectivity.covariance import covariance as covariance
from .connectivity.length_scales import length_scales as length_scales
from .connectivity.network_length_scales import network_length_scales as network_length_scales
from .connectivity.regions import regions as regions
from .connectivity.stations import stations as stations
from .connectivity.variable_groups import variable_groups as variable_groups
from .delivery.habitat_polygons import habitat_polygons as habitat_polygons
from .delivery.next_samples import next_samples as next_samples
from .delivery.print_layout import print_layout as print_layout
from .example import example_data as example_data
from .indices.bloom_timing import bloom_timing as bloom_timing
from .indices.gyre_index import gyre_index as gyre_index
from .indices.join_series import join_series as join_series
from .indices.nao_index import nao_index as nao_index
from .indices.nutrient_inflow import nutrient_inflow as nutrient_inflow
from .indices.region_series import region_series as region_series
from .indices.seasonal_index import seasonal_index as seasonal_index
from .indices.stratification import stratification as stratification
from .relief.coast_distance import coast_distance as coast_distance
from .relief.terrain import terrain as terrain
from .seabed.property_predict import property_predict as property_predict
from .seabed.property_train import property_train as property_train
from .seabed.sediment_predict import sediment_predict as sediment_predict
from .seabed.sediment_train import sediment_train as sediment_train
from .seabed.select_predictors import select_predictors as select_predictors
