"""Simulated worlds, their tools, and the dialogue that is played in them."""
