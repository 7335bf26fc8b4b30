"""Work that a worker does. The job row is the truth; the message is only a hint."""
