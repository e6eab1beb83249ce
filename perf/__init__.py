"""Timings. Run from the checkout, as `python -m perf.NAME`."""
