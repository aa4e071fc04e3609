"""Tokens in, dollars out."""
