"""All that knows one host's formats."""
