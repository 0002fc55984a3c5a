"""A PATH that holds stand-ins and a few harmless tools, so no real platform command is in reach."""

import json
import shutil
import sys
from pathlib import Path

_RECORDER = """\
#!{python} -IS
import json, os, sys
typed = "" if sys.stdin.isatty() else sys.stdin.read()
call = dict(argv=[{name!r}, *sys.argv[1:]], stdin=typed, cwd=os.getcwd())
call["files"] = sorted(os.listdir())
with open({log!r}, "a") as log:
    print(json.dumps(call), file=log)
print({prints!r}, end="")
sys.exit(7 if {fails_on!r} in sys.argv[1:] else 0)
"""


class Commands:
    def __init__(self, folder, real=("git",)):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self._log = self.folder / "calls.jsonl"
        self._log.touch()
        for name in real:
            (self.folder / name).symlink_to(shutil.which(name))

    def add(self, name, script):
        (self.folder / name).write_text(script)
        (self.folder / name).chmod(0o755)

    def record(self, name, fails_on=None, prints=""):
        """Adds a command that only notes how it was called."""
        values = {"name": name, "log": str(self._log), "fails_on": fails_on, "prints": prints}
        self.add(name, _RECORDER.format(python=sys.executable, **values))

    @property
    def calls(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    @property
    def lines(self):
        return [" ".join(call["argv"]) for call in self.calls]
