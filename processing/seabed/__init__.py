"""Seabed sediment models."""

from .sedimentpredict import SedimentPredict
from .sedimenttrain import SedimentTrain
from .selectpredictors import SelectPredictors

ALGORITHMS = (SelectPredictors, SedimentTrain, SedimentPredict)
