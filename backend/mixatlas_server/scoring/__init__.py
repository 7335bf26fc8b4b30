"""Placing new rows on a map: at once, or a whole file as a job."""
