"""A thin module for each group of commands. Heavy imports happen inside the commands."""
