"""Schedules that retrain a map as its dataset changes, and their runs."""
