"""The databases and object stores that admins let projects reach."""
