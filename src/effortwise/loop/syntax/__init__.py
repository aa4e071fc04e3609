"""Reads .loop files."""
