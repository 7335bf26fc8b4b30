"""The rows behind a map: pages of the typical, the unusual, or those that a search finds."""
