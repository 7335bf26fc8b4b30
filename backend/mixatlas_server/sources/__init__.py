"""Datasets whose rows are fetched through a connection."""
