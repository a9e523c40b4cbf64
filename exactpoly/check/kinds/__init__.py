"""One module per kind of certificate, each with ``verify(model, claim, evidence) -> str``."""
