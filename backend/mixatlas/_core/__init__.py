"""Helpers that know nothing of tables or maps: files, threads, statistics and wording."""
