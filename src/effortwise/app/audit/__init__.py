"""What ran, what it cost, where it left the policy, and what to change."""
