"""The Python process that the mod holds open for a session."""
