"""Files and slow answers that a job works out from an analysis, and that are kept for a while."""
