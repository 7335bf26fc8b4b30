"""Datasets that are made from others, by steps or by SQL."""
