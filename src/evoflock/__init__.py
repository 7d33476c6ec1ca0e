"""Teach a camera robot by driving it. The operations are in `evoflock.api`."""
