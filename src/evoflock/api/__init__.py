"""Evoflock's operations, under the same words as its commands."""
