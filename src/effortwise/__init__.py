"""The right model and reasoning effort for each job of a coding agent."""

__version__ = "0.1.0"
