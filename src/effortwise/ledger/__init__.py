"""Every model call that a host has logged, kept in SQLite, and sums over them."""
