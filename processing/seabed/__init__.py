"""Seabed models: of sediment, and of any other property."""

from .propertypredict import PropertyPredict
from .propertytrain import PropertyTrain
from .sedimentpredict import SedimentPredict
from .sedimenttrain import SedimentTrain
from .selectpredictors import SelectPredictors

ALGORITHMS = (SelectPredictors, SedimentTrain, SedimentPredict, PropertyTrain, PropertyPredict)
