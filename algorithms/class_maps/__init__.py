"""Compares two maps of classes."""
