"""A module per command: arguments and formatting only."""
