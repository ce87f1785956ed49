"""The models in the Toolbox: each paper's whole chain, and one that crosses papers."""

from .causal import CausalIndices, CausalStudy
from .connectivity import ConnectivityStudy, RegionCausality
from .seabed import PropertyMap, SedimentMap, SedimentStudy, SieveMap

MODELS = (
    ConnectivityStudy,
    CausalIndices,
    CausalStudy,
    SedimentMap,
    SedimentStudy,
    SieveMap,
    PropertyMap,
    RegionCausality,
)
