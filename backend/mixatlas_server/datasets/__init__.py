"""Uploaded tables and their versions."""
