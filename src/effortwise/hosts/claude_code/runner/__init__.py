"""A loop's phases on Claude Code, through claude-agent-sdk."""
