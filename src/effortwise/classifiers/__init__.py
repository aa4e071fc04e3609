"""Optional models that judge a task's tier and effort, and the chain that tries them in turn."""
