"""The marginal and local polytopes of a factor graph."""
