"""Score new rows with a finished map."""
