"""Archives that expand far past their size, read by a process with little memory."""

import subprocess
import sys
import zlib

import pytest
import zstandard

from tests.imports.support import ingest, log, members, sample, tuples, write_archive, write_json

MB = 1024 * 1024
# The modules are imported first, so that the cap is on what reading needs.
CAPPED_READER = """
import resource, sys, zstandard
from benchdb._core.folders import Scope
from benchdb._core.errors import InputError
from benchdb._formats.discovery import Unit
from benchdb._formats.inspect.log import read_log
from benchdb._core.settings import Settings

with open("/proc/self/statm") as usage:
    cap = int(usage.read().split()[0]) * resource.getpagesize() + 100 * 1024 * 1024
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(len(list(read_log(Unit(path, (path,), Scope(path, Settings()))))), "records")
    except InputError as error:
        print(error.message)
"""


def spaces(megabytes, method, stated_megabytes=None):
    """A member that expands to so many spaces, made without holding them."""
    if method == "zstd":
        data = zstandard.compress(b" " * MB) * megabytes
    else:
        packer = zlib.compressobj(wbits=-15)
        block = packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH)
        data = block * megabytes + packer.flush()
    return data, 0, (stated_megabytes or megabytes) * MB


def archive(path, method, *samples):
    named = [(f"samples/{number}_epoch_1.json", each) for number, each in enumerate(samples)]
    return write_archive(path, members(log([])) + named, method)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("method", ["deflate", "zstd"])
def test_expansion_is_refused_before_it_costs_memory(tmp_path, method):
    padding = ("notes.txt", (bytes(4 * MB), 0, 0))
    huge = ("samples/1_epoch_1.json", spaces(300, method))
    paths = [
        archive(tmp_path / "one.eval", method, spaces(2000, method)),
        archive(tmp_path / "many.eval", method, *[spaces(20, method)] * 50),
        write_archive(tmp_path / "padded.eval", [*members(log([])), huge, padding], method),
        archive(tmp_path / "lying.eval", method, spaces(2000, method, stated_megabytes=1)),
        write_archive(tmp_path / "sound.eval", members(log([sample(1, "C")])), method),
    ]
    command = [sys.executable, "-c", CAPPED_READER, *map(str, paths)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    one, many, padded, lying, sound = output.splitlines()
    assert one.startswith("expands to 2,000 MB, past the limit")
    assert many.startswith("expands to 1,000 MB, past the limit")
    assert padded.startswith("has a member that expands to 300 MB, past the limit of 256 MB")
    assert lying.startswith("has a damaged member")
    assert sound == "3 records"


def test_the_rest_goes_in(tmp_path):
    archive(tmp_path / "logs/bomb.eval", "zstd", spaces(100, "zstd"))
    write_json(tmp_path / "logs/sound.json", log([sample(1, "C")]))
    db = ingest(tmp_path / "logs", exit_code=1)
    assert tuples(db, "select severity, path from problems") == [("error", "bomb.eval")]
    assert tuples(db, "select score from runs") == [(100,)]
