"""Certified bounds on ln Z: convex relaxations from above, and mean field from below."""
