"""The papers that the reports cite."""

HIGGS = (
    "Higgs et al. (2024), Investigating ecosystem connections in the shelf sea environment using "
    "complex networks. Biogeosciences, doi:10.5194/bg-21-731-2024."
)
BENARD = (
    "Bénard et al. (2025), A causality-based method for multi-model comparison. "
    "Earth System Dynamics, doi:10.5194/esd-16-1085-2025."
)
STEPHENS_DIESING = (
    "Stephens and Diesing (2015), Towards Quantitative Spatial Models of Seabed Sediment "
    "Composition. PLoS ONE."
)
SEABED_MODELS = (
    f"{STEPHENS_DIESING} Linnenbrink et al. (2024), kNNDM CV: k-fold nearest-neighbour distance "
    "matching cross-validation for map accuracy estimation. Geoscientific Model Development."
)
FOLK_WARD = (
    "Folk and Ward's (1957) graphic measures, as in Blott and Pye (2001), GRADISTAT: a grain size "
    "distribution and statistics package for the analysis of unconsolidated sediments. Earth "
    "Surface Processes and Landforms, doi:10.1002/esp.261."
)
