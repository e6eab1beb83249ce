"""Reaching the agents under assessment."""
