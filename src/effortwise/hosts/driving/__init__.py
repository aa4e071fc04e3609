"""What the runners for Codex and pi share: a client as a child process, and what a phase may do."""
