"""Polyhedra: their two descriptions, and the conversions between them."""
