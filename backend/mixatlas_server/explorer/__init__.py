"""Exploring an analysis: its map, segments and rows, and the files that hand it on."""
