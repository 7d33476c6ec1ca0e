"""Experiments, their statistics and their reports."""
