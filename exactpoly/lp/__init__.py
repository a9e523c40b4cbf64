"""Exact linear programming: HiGHS proposes a basis, and exact arithmetic decides."""
