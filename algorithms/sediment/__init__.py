"""Seabed sediment: samples, class schemes, models and their scores."""
