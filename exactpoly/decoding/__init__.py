"""Decoding: fundamental polytopes, pseudocodewords and decoders."""
