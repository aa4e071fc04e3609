"""The Loop language: its syntax, and an engine that runs it under a cost cap."""
