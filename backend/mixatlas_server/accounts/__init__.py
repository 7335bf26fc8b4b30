"""Users, and the secrets that prove who they are."""
