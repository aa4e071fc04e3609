"""Reading Claude Code's transcripts for the ledger."""
