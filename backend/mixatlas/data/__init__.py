"""Columns as arrays: their kinds, codes, samples, the target and the rows that are held out."""
