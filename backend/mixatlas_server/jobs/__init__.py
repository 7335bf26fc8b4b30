"""Work that a worker does. A job's state is in its database row; messages only wake workers."""
