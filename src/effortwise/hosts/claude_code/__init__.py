"""Claude Code: its files, its plugin, and rehearsals against a scripted API."""
