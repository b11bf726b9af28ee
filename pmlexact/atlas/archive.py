"""Looking up stored solutions."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pmlexact.atlas.coverage import Coverage
from pmlexact.atlas.layout import Reader, archive_bytes
from pmlexact.atlas.records import Record, Records, narrowed, settles
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write

SHIPPED = Path(__file__).parent / "data"
FILE_NAME = "atlas.zip"


class Atlas:
    """The atlas in a folder. Each case is unpacked when it is first asked for."""

    def __init__(self, folder: str | os.PathLike[str] = SHIPPED) -> None:
        self.path = Path(folder, FILE_NAME)
        self._solutions: dict[tuple[Profile, int | None], Solution | None] = {}
        with self._reading("is not an atlas"):
            self._reader = Reader(self.path)

    @property
    def coverage(self) -> Coverage:
        return self._reader.coverage

    @property
    def up_to(self) -> int:
        return self.coverage.up_to

    def lookup(self, profile: Profile, max_support: int | None = None) -> Solution | None:
        """The stored solution, which is not replayed; None for a case beyond the atlas."""
        if profile.n > self.up_to:
            return None
        if (profile, max_support) not in self._solutions:
            self._solutions[profile, max_support] = self._solution(profile, max_support)
        return self._solutions[profile, max_support]

    def _solution(self, profile: Profile, max_support: int | None) -> Solution | None:
        if record := self.record(profile, max_support):
            with self._reading():
                return record.solution(profile, max_support)
        if max_support is None or (unrestricted := self.lookup(profile)) is None:
            return None
        return narrowed(unrestricted, max_support) if settles(unrestricted, max_support) else None

    def record(self, profile: Profile, max_support: int | None) -> Record | None:
        """None unless the case has a certificate of its own."""
        with self._reading():
            if self._reader.is_outdated:
                self._reader = Reader(self.path)
            is_covered = profile.n <= self.up_to and max_support in self._classes(profile)
            return self._reader.record(profile, max_support) if is_covered else None

    def records(self, profile: Profile) -> Records:
        found = {k: self.record(profile, k) for k in self._classes(profile)}
        return {max_support: record for max_support, record in found.items() if record}

    def _classes(self, profile: Profile) -> list[int | None]:
        return [None, *self.coverage.max_supports(profile)]

    @contextmanager
    def _reading(self, complaint: str = "is damaged") -> Iterator[None]:
        try:
            yield
        except (InputError, FalseCertificateError) as error:
            raise InputError(f"{self.path} {complaint}: {error}") from None


@cache
def shipped() -> Atlas:
    return Atlas()


def lookup(profile: Profile, max_support: int | None = None) -> Solution | None:
    """The shipped solution, at once; None for a case beyond the atlas."""
    profile = as_profile(profile)
    return shipped().lookup(profile, check_max_support(profile, max_support))


def write_atlas(folder: Path, up_to: int, records: Mapping[Profile, Records]) -> None:
    atomic_write(folder / FILE_NAME, archive_bytes(Coverage.of_build(up_to), records))
