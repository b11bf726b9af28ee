"""The atlas file: one zip archive, so that it is replaced whole or not at all."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pmlexact.atlas.records import Record, case_name, narrowed, settles, supports
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write

FORMAT, VERSION = "pmlexact-atlas", 1
SHIPPED = Path(__file__).parent / "data"
FILE_NAME = "atlas.zip"

Records = dict[int | None, Record]  # of one profile, by maximum support


class Atlas:
    """The atlas in a folder. Each case is unpacked when it is first asked for."""

    def __init__(self, folder: str | os.PathLike[str] = SHIPPED) -> None:
        self.path = Path(folder, FILE_NAME)
        self._solutions: dict[tuple[Profile, int | None], Solution | None] = {}
        try:
            # From memory, because forked processes would share an open file's position.
            self._archive = zipfile.ZipFile(io.BytesIO(self.path.read_bytes()))
        except zipfile.BadZipFile as error:
            raise InputError(f"{self.path} is not an atlas: {error}") from None
        self._names = set(self._archive.namelist())
        header = self._object("atlas.json")
        self.up_to: int = header.get("up_to", 0)
        if header != _header(self.up_to) or not isinstance(self.up_to, int):
            raise InputError(f"{self.path} is not an atlas of version {VERSION}")

    def lookup(self, profile: Profile, max_support: int | None = None) -> Solution | None:
        """The stored solution, which is not replayed; None for a case beyond the atlas."""
        if profile.n > self.up_to:
            return None
        if (profile, max_support) not in self._solutions:
            record = self.record(profile, max_support)
            try:
                stored = record.solution(profile, max_support) if record else None
            except KeyError as error:
                raise InputError(f"{self.path} is damaged: an entry lacks {error}") from None
            self._solutions[profile, max_support] = stored
        solution = self._solutions[profile, max_support]
        if solution is None and max_support is not None:
            unrestricted = self.lookup(profile)
            if unrestricted and settles(unrestricted, max_support):
                return narrowed(unrestricted, max_support)
        return solution

    def record(self, profile: Profile, max_support: int | None) -> Record | None:
        """None unless the case has a certificate of its own."""
        entry, certificate = _member_names(profile, max_support)
        if entry not in self._names or max_support not in (None, *supports(profile)):
            return None
        return Record(self._object(entry), self._read(certificate))

    def records(self, profile: Profile) -> Records:
        found = {limit: self.record(profile, limit) for limit in (None, *supports(profile))}
        return {limit: record for limit, record in found.items() if record}

    def _read(self, name: str) -> bytes:
        try:
            return self._archive.read(name)
        except (KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{self.path} is damaged: {error}") from None

    def _object(self, name: str) -> dict[str, Any]:
        data = self._read(name)
        try:
            return {**json.loads(data)}
        except (ValueError, TypeError):
            raise InputError(f"{self.path} is damaged: {name} is not a JSON object") from None


@cache
def shipped() -> Atlas:
    return Atlas()


def lookup(profile: Profile, max_support: int | None = None) -> Solution | None:
    """The shipped solution, at once; None for a case beyond the atlas."""
    profile = as_profile(profile)
    return shipped().lookup(profile, check_max_support(profile, max_support))


def write_atlas(folder: Path, up_to: int, records: Mapping[Profile, Records]) -> None:
    """The same records give the same bytes, in whatever order they were found."""
    members = {"atlas.json": json.dumps(_header(up_to)).encode()}
    for profile, classes in records.items():
        for max_support, record in classes.items():
            entry, certificate = _member_names(profile, max_support)
            members[entry] = json.dumps(record.entry).encode()
            members[certificate] = record.certificate
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(members):
            member = zipfile.ZipInfo(name)  # dated 1980
            member.create_system, member.external_attr = 3, 0o644 << 16  # on Windows too
            archive.writestr(member, members[name], zipfile.ZIP_DEFLATED, 9)
    atomic_write(folder / FILE_NAME, content.getvalue())


def _header(up_to: int) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, "up_to": up_to}


def _member_names(profile: Profile, max_support: int | None) -> tuple[str, str]:
    stem = case_name(profile, max_support).replace(" ", "-")
    return f"entries/{stem}.json", f"certificates/{stem}.json"
