"""The pytest plugin: each claim is a test. pytest loads this everywhere, so it stays light."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from exactpoly.claims.discovery import declares_claims, load_claims
from exactpoly.claims.notes import Claim
from exactpoly.errors import InputError

_IDS = pytest.StashKey[dict[str, tuple[Path, int]]]()


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: Claim, **options: Any) -> None:
        super().__init__(**options)
        self.claim = claim
        if claim.verdict == "not-checkable":
            self.add_marker(pytest.mark.skip(reason=f"not checkable: {claim.detail}"))

    def runtest(self) -> None:
        from exactpoly.claims.outcomes import run_claim

        if problems := run_claim(self.claim, self.path).problems:
            pytest.fail("\n".join([self.claim.statement, *problems]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim.line - 1, self.claim.id


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        try:
            claims = load_claims(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        places = self.config.stash.setdefault(_IDS, {})
        for place, claim in enumerate(claims):
            first = places.setdefault(claim.id, (self.path, place))
            if first[0].parent == self.path.parent and first != (self.path, place):
                raise self.CollectError(f"the id {claim.id} is already used in {first[0].name}")
            yield ClaimItem.from_parent(self, name=claim.id, claim=claim)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    others = yield
    if not declares_claims(file_path):
        return others
    # pytest would import a claim file a second time, and without its neighbours.
    patterns = parent.config.getini("python_files")
    kept = others if any(map(file_path.match, patterns)) else []
    return [*kept, ClaimFile.from_parent(parent, path=file_path)]
