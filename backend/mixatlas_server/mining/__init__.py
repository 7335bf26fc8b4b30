"""Plots of the chosen columns, and the decision tree that a team builds in them."""
