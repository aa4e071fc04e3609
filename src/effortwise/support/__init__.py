"""Errors, folders, files and terminal-safe text, for every layer above."""
