"""Checks workflow scripts, agent files and policy files."""
