"""Exact numbers and exact linear algebra."""
