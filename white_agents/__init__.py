"""Participants: A2A servers that know only what they are sent."""
