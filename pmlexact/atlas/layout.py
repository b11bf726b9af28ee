"""The atlas file, in each version: one zip archive, so that it is replaced whole or not at all."""

import io
import json
import struct
import zipfile
import zlib
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from pmlexact.atlas.coverage import Coverage, case_name
from pmlexact.atlas.records import MAX_RECORD_BYTES, Record, Records
from pmlexact.core.profile import Profile
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import entry, listed, parse_json
from pmlexact.support.limits import check_limit

FORMAT, VERSION = "pmlexact-atlas", 2

_HEADER = "atlas.json"
_MEMBER_HEADER = struct.Struct("<26xHH")  # zip's; it ends with the lengths of two fields after it


def archive_bytes(coverage: Coverage, records: Mapping[Profile, Records]) -> bytes:
    """The same records give the same bytes, in whatever order they were found."""
    cases = sorted(
        (profile.n, case_name(profile, max_support), record.pack())
        for profile, classes in records.items()
        for max_support, record in classes.items()
    )
    header = {"format": FORMAT, "version": VERSION, **coverage._asdict()}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(_member(_HEADER), json.dumps(header))
        for n, group in groupby(cases, lambda case: case[0]):
            index, packed = {}, bytearray()
            for _, name, record in group:
                index[name] = [len(packed), len(record)]
                packed += record
            archive.writestr(_member(f"index/{n}.json"), json.dumps(index), zipfile.ZIP_DEFLATED)
            archive.writestr(_member(f"records/{n}.bin"), packed, zipfile.ZIP_STORED)
    return content.getvalue()


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)  # dated 1980
    member.create_system, member.external_attr = 3, 0o644 << 16  # on Windows too
    return member


class Reader:
    """Finds one case without reading the rest.

    It holds no file open, which threads would share and which Windows could not replace.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._stamp = path, _stamp(path)
        self._indexes: dict[int, Any] = {}
        try:
            with zipfile.ZipFile(path) as archive:
                self._members = {member.filename: member for member in archive.infolist()}
        except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
            raise InputError(str(error)) from None
        header = parse_json(self._whole(_HEADER), _HEADER)
        if entry(header, "format") != FORMAT:
            raise InputError(f"its format is not {FORMAT}")
        self._version = entry(header, "version", int)
        if self._version not in (1, VERSION):
            raise InputError(f"version {self._version} is unknown; upgrade pmlexact")
        up_to = entry(header, "up_to", int)
        bounded_up_to = up_to if self._version == 1 else entry(header, "bounded_up_to", int)
        self.coverage = Coverage(up_to, bounded_up_to)

    @property
    def is_outdated(self) -> bool:
        """Whether the file has been replaced, as by a build or an upgrade."""
        return _stamp(self._path) != self._stamp

    def record(self, profile: Profile, max_support: int | None) -> Record | None:
        name, n = case_name(profile, max_support), profile.n
        if self._version == 1:
            return self._record_of_version_1(name.replace(" ", "-") + ".json")
        if n not in self._indexes:
            index = parse_json(self._whole(f"index/{n}.json"), "an index")
            self._indexes[n] = index if isinstance(index, dict) else {}
        if name not in self._indexes[n]:
            return None
        match listed(self._indexes[n], name, int):
            case [start, length] if start >= 0 and length >= 0:
                return Record.unpack(self._raw(self._find(f"records/{n}.bin"), start, length))
        raise InputError(f"its index misplaces {name}")

    def _record_of_version_1(self, file: str) -> Record | None:
        if f"entries/{file}" not in self._members:
            return None
        return Record.parse(self._whole(f"entries/{file}"), self._whole(f"certificates/{file}"))

    def _find(self, name: str) -> zipfile.ZipInfo:
        if name not in self._members:
            raise InputError(f"it lacks {name}")
        return self._members[name]

    def _whole(self, name: str) -> bytes:
        member = self._find(name)
        content = self._raw(member, 0, member.compress_size)
        if member.compress_type == zipfile.ZIP_DEFLATED:
            try:
                content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(content, MAX_RECORD_BYTES)
            except zlib.error as error:
                raise InputError(f"{name}: {error}") from None
        if zlib.crc32(content) != member.CRC:
            raise InputError(f"{name} fails its checksum")
        return content

    def _raw(self, member: zipfile.ZipInfo, start: int, length: int) -> bytes:
        """Part of a member as it is stored. `zipfile` would read all that comes before it."""
        check_limit("the number of bytes in a record", length, MAX_RECORD_BYTES)
        with self._path.open("rb") as stream:
            stream.seek(max(member.header_offset, 0))  # if it was negative, a checksum fails
            header = stream.read(_MEMBER_HEADER.size)
            if len(header) < _MEMBER_HEADER.size or start + length > member.compress_size:
                raise InputError(f"{member.filename} is cut short")
            stream.seek(sum(_MEMBER_HEADER.unpack(header)) + start, io.SEEK_CUR)
            return stream.read(length)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
