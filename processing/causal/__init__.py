"""Causal discovery, and the comparison of models by their causal graphs."""

from .causalcompare import CausalCompare
from .causaldiscovery import CausalDiscovery
from .causalmap import CausalMap
from .causalskill import CausalSkill

ALGORITHMS = (CausalDiscovery, CausalCompare, CausalMap, CausalSkill)
