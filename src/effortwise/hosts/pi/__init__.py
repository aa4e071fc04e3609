"""The pi coding agent: where it keeps its sessions, and how to read them."""
