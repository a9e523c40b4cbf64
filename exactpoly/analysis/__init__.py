"""The questions that follow LP decoding: distances, covers, redundant checks and ML decoding."""
