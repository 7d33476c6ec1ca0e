"""Lessons, brains, messages and motor commands as bytes."""
