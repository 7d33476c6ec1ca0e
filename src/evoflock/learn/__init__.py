"""Lessons in, brain out. NumPy and msgspec only and no I/O, so that it runs on a phone."""
