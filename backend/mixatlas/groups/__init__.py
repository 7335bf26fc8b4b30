"""Find the groups of a table that has no target, so that a map can be laid out around them."""
