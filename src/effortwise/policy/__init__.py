"""The vocabulary, the matrix, work classes and decide(). Pure, and standard library only."""
