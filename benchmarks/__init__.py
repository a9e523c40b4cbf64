"""Benchmarks on seeded inputs, against peers in the same run: ``python -m benchmarks.NAME``."""
