"""Codex: where it keeps its rollouts, and how to read them."""
