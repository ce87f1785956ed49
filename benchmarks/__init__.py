"""Benchmarks, for Linux. They are not tests, and CI does not run them. See docs/performance.md."""
