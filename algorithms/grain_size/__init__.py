"""Grain-size statistics from sieve and laser-sizer tables."""
