"""Scripted stand-ins for participants and paid models, on real sockets, and ways to run the product."""
