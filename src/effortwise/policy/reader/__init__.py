"""Reads a job's work class from what its author wrote. `classify` is the way in."""
