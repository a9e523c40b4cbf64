"""The local LP, its gap to MAP, tighter relaxations, and max-product."""
