import pytest

from exactpoly.polytopes import adjacency, decomposition, groups, search


@pytest.fixture(params=["numpy", "compiled"])
def code_path(request, monkeypatch):
    """Small inputs, sent down the paths that large ones take."""
    for module in adjacency, decomposition:
        monkeypatch.setattr(module, "compiled", lambda: request.param == "compiled")


@pytest.fixture
def eager(monkeypatch):
    """Use every symmetry, recurse at every ray, and split every orbit."""
    monkeypatch.setattr(search, "_MANY_RAYS", -1)
    monkeypatch.setattr(search, "_USEFUL_GROUP", 1)
    monkeypatch.setattr(decomposition, "_MANY_EDGES", 0)
    monkeypatch.setattr(decomposition, "_WORTH_RECURSION", 0)
    monkeypatch.setattr(decomposition, "_USEFUL_STABILIZER", 2)
    monkeypatch.setattr(groups, "_BLOCK", 2**10)
