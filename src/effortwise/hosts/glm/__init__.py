"""Starting Claude Code on GLM, alone or as the teammates of a Claude leader."""
