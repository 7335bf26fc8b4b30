"""Files that are scored by a job."""
