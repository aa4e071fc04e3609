"""`effortwise doctor`: what would keep the policy from reaching the API on this machine."""
