"""Checks that benchmarks build their grades from."""
