"""Causal discovery, and the comparison of models by their causal graphs."""
