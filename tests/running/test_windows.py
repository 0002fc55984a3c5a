"""Windows is played by a Python that lacks the same modules."""

import json
import subprocess
import sys

CALLS = [
    ["run", "cards", "--oracle"],
    ["probe", __file__],
    ["time", "--baseline", "a", "--candidate", "b"],
    ["judge", "--profile", "any"],
]
PROGRAM = """
import json, sys
sys.modules.update(fcntl=None, resource=None)
from tests.support import benchdb
results = [benchdb(*call) for call in json.loads(sys.argv[1])]
print(json.dumps([[result.exit_code, result.stderr] for result in results]))
"""


def test_commands_that_need_posix_point_to_wsl_and_still_give_help(pytestconfig):
    helps = [["--help"], *([call[0], "--help"] for call in CALLS)]
    command = [sys.executable, "-c", PROGRAM, json.dumps(CALLS + helps)]
    printed = subprocess.check_output(command, cwd=pytestconfig.rootpath)
    sentence = "Error: `benchdb {}` needs Linux or macOS, so on Windows use it in WSL.\n"
    refusals = [[2, sentence.format(call[0])] for call in CALLS]
    assert json.loads(printed) == refusals + [[0, ""]] * len(helps)
