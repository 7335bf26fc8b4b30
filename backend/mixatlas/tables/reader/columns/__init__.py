"""What the cells of each column mean."""
