"""Codes, factor graphs and named families of them."""
