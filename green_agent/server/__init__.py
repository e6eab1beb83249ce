"""The green agent as an A2A server."""
