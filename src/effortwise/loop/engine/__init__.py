"""Runs a Program: its cycles, rules and checks, under a meter and a cap."""
