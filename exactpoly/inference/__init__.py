"""Exact inference by variable elimination: Z, marginals and the most probable assignment."""
