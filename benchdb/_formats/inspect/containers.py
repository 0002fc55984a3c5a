"""A log's header and samples, from one JSON object or from a ZIP archive of them."""

import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from benchdb._core.errors import InputError
from benchdb._core.reading.files import parse_json, read_json
from benchdb._core.reading.json_values import JsonObject, as_object, as_objects
from benchdb._core.reading.limits import MAX_JSON_BYTES, MB

# An archive may always expand to the first figure, and beyond it by the factor, up to the last.
ALWAYS_EXPANDED_BYTES = 64 * MB
MAX_EXPANSION_FACTOR = 300
MAX_EXPANDED_BYTES = 8192 * MB

_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")
_RESTORE = "Copy the log again, or wait until Inspect has written it."


@contextmanager
def open_log(path: str) -> Iterator[tuple[JsonObject, Iterator[JsonObject]]]:
    """The header, and the samples one at a time."""
    try:
        with open(path, "rb") as file:
            start = file.read(32)
            if start.startswith(b"version https://git-lfs"):
                raise InputError(path, "is a Git LFS pointer, not the log. Run `git lfs pull`.")
            if b"PK".startswith(start[:2]):
                archive = _Archive(file, path)
                yield archive.header(), archive.samples()
            else:
                log = as_object(read_json(path))
                yield log, iter(as_objects(log.pop("samples", None)))
    except OSError as error:
        message = f"cannot be read: {error.strerror}. Check its permissions, or copy it again."
        raise InputError(path, message) from error


class _Archive:
    def __init__(self, file: BinaryIO, path: str) -> None:
        self._file, self._path = file, path
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(path, f"is a cut-off or damaged archive. {_RESTORE}") from error
        # Inspect updates a member by appending it again, so the last of a name counts. Samples
        # that share an id share a name too, and only their content tells them from updates.
        self._members = {member.filename: member for member in self._zip.infolist()}
        self._samples = [
            member
            for member in self._zip.infolist()
            if member.filename.startswith("samples/") and member.filename.endswith(".json")
        ]
        # A running or killed log has only its journal.
        self._header = self._members.get("header.json") or self._members.get("_journal/start.json")

    def header(self) -> JsonObject:
        if self._header is None:
            message = f"has neither header.json nor _journal/start.json. {_RESTORE}"
            raise InputError(self._path, message)
        self._refuse_expansion([self._header, *self._samples])
        return {"status": "started", **as_object(self._json(self._header))}

    def samples(self) -> Iterator[JsonObject]:
        return (as_object(self._json(member)) for member in self._samples)

    def _refuse_expansion(self, members: list[zipfile.ZipInfo]) -> None:
        """By the stated sizes, before anything is unpacked. _unpack holds members to them."""
        by_factor = MAX_EXPANSION_FACTOR * os.fstat(self._file.fileno()).st_size
        allowed = min(max(by_factor, ALWAYS_EXPANDED_BYTES), MAX_EXPANDED_BYTES)
        sizes = [member.file_size for member in members]
        for what, size, limit in (
            ("expands to", sum(sizes), allowed),
            ("has a member that expands to", max(sizes), MAX_JSON_BYTES),
        ):
            if size > limit:
                message = (
                    f"{what} {size / MB:,.0f} MB, past the limit of {limit / MB:,.0f} MB. "
                    "Split the log, or write it without images."
                )
                raise InputError(self._path, message)

    def _json(self, member: zipfile.ZipInfo) -> Any:
        data = self._unpack(member)
        if data is None or zlib.crc32(data) != member.CRC:
            raise InputError(self._path, f"has a damaged member, {member.filename}. {_RESTORE}")
        try:
            return parse_json(data, self._path)
        except InputError as error:
            raise InputError(self._path, f"{member.filename} {error.message}") from error

    def _unpack(self, member: zipfile.ZipInfo) -> bytes | None:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _ZSTANDARD):
            message = (
                f"uses ZIP compression method {member.compress_type}, which Inspect does not "
                "write. Repack it with deflate."
            )
            raise InputError(self._path, message)
        try:
            if member.compress_type == _ZSTANDARD:
                return self._unpack_zstandard(member)
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)
        except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError):
            return None

    def _unpack_zstandard(self, member: zipfile.ZipInfo) -> bytes | None:
        """zipfile learns this method only in Python 3.14."""
        import zstandard

        self._file.seek(member.header_offset)
        name_length, extra_length = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        self._file.seek(name_length + extra_length, os.SEEK_CUR)
        packed = self._file.read(min(member.compress_size, MAX_JSON_BYTES))
        stream = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        try:
            return stream.read(member.file_size)
        except zstandard.ZstdError:
            return None
