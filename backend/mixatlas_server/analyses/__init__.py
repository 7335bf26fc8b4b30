"""Analyses of a dataset version: asking for them, and what their stages found."""
