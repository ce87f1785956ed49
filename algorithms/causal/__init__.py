"""Causal graphs from time series by PCMCI+, and the comparison of models by their graphs."""
