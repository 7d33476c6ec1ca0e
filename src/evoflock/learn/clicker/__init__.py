"""Clicker training, after DeVault's thesis: a look-up table, and a learned grammar.

The thesis names the two learners and gives no detail, so their design here is our own.
"""
