"""Benchmarks. Run one as ``python -m benchmarks.NAME --help``."""
