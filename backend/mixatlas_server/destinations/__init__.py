"""Write scored rows to another system's table or object, all of them or none."""
