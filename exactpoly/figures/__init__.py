"""Figures: each is described once as plain shapes, then rendered to TikZ, SVG, PDF or PNG."""
