"""The finished profiles of a build that is not over, one file each."""

import base64
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pmlexact.atlas.records import Record, Records
from pmlexact.core.profile import Profile
from pmlexact.support.files import atomic_write

SAVED_FOLDER = ".unfinished"


class Work(NamedTuple):
    records: Records
    time_limit: float
    """The longest that its unproved cases have been given."""


class SavedWork:
    def __init__(self, atlas_folder: Path) -> None:
        self._folder = atlas_folder / SAVED_FOLDER

    def save(self, profile: Profile, work: Work) -> None:
        cases = [[k, base64.b64encode(each.pack()).decode()] for k, each in work.records.items()]
        document = {"profile": str(profile), "time_limit": work.time_limit, "cases": cases}
        self._folder.mkdir(exist_ok=True)
        atomic_write(self._path(profile), json.dumps(document))

    def load(self, profile: Profile) -> Work:
        """A file that is missing or fails its checksums only means that the work is done again."""
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
            document = json.loads(self._path(profile).read_bytes())
            records = {k: Record.unpack(base64.b64decode(text)) for k, text in document["cases"]}
            if document["profile"] == str(profile) and None in records:
                return Work(records, float(document["time_limit"]))
        return Work({}, 0.0)

    def discard(self, profiles: list[Profile]) -> None:
        for profile in profiles:
            self._path(profile).unlink(missing_ok=True)
        with suppress(OSError):  # it may hold the work of a larger build
            self._folder.rmdir()

    def _path(self, profile: Profile) -> Path:
        return self._folder / f"{profile}.json"
