"""Quantile regression forests on any numeric targets."""
