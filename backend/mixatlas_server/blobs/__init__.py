"""Files of any size, kept in the database as chunks."""
