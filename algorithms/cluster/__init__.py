"""Runs pieces of work on a dask.distributed cluster. Nothing else needs that package."""
