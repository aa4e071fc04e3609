"""Reading and fixing Workflow scripts."""
