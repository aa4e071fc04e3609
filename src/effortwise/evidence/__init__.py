"""Which pairs and ladders are worth their cost, from published trials."""
