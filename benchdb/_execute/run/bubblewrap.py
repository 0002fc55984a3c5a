"""The bubblewrap arguments for a view of the system's programs and of nothing personal."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

# Where a job's scratch folder appears. It is the same on every machine, and so are transcripts.
INSIDE = Path("/benchdb")
_PYTHON_HOME = INSIDE / "python"
_SYSTEM_FOLDERS = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")))
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_SYSTEM_SETTINGS = ("alternatives", "fonts", "ld.so.cache")
_NETWORK_SETTINGS = (
    "ca-certificates",
    "hosts",
    "nsswitch.conf",
    "passwd",
    "pki/ca-trust",
    "pki/tls/certs",
    "resolv.conf",
    "ssl/cert.pem",
    "ssl/certs",
)
_INSTALLATION_PARTS = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
_MOST_LINKS = 40


def base_python() -> Path:
    """benchdb's own interpreter, without the packages of its virtual environment."""
    return Path(sys.base_prefix, "bin", "python{}.{}".format(*sys.version_info)).resolve()


def wrap(
    command: Sequence[str],
    *,
    scratch: Path,
    network: bool,
    read_only: Sequence[Path],
    private: Sequence[Path],
) -> tuple[list[str], dict[str, str]]:
    """The arguments to bwrap, and what the command's environment needs.

    The command's program is an absolute path. Private folders are hidden even below /usr.
    """
    arguments = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    arguments += ["--hostname", "sandbox", *(["--share-net"] if network else [])]
    for folder in _SYSTEM_FOLDERS:
        arguments += _show(folder)
    for name in _SYSTEM_SETTINGS + (_NETWORK_SETTINGS if network else ()):
        arguments += _show(Path("/etc", name))
    for folder in filter(_is_system, private):
        arguments += ["--tmpfs", str(folder)]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for place in ("/tmp", "/dev/shm"):
        arguments += ["--bind", str(scratch / "tmp"), place]
    for name in ("work", "home"):
        arguments += ["--bind", str(scratch / name), str(INSIDE / name)]
    arguments += _show(scratch / "card", INSIDE / "card")

    program = Path(command[0])
    python = base_python()
    # Codex makes none of its helper programs in a home that lies within /tmp.
    env = {"HOME": str(INSIDE / "home")}
    search_path = list(_SYSTEM_PATH)
    if not _is_system(python):
        # Moved, because it often lies in the home folder, whose name tracebacks would give away.
        for part in ("bin", "lib"):
            arguments += _show(Path(sys.base_prefix, part), _PYTHON_HOME / part)
        search_path.insert(0, str(_PYTHON_HOME / "bin"))
        if program == python:
            program = _PYTHON_HOME / "bin" / python.name
        if sysconfig.get_config_var("Py_ENABLE_SHARED"):
            env["LD_LIBRARY_PATH"] = str(_PYTHON_HOME / "lib")

    programs = [] if program.is_relative_to(INSIDE) else [program, *_node_for(program)]
    own = [path for each in programs for path in _installation(each)]
    files = [Path(part) for part in command[1:] if os.path.isabs(part) and os.path.isfile(part)]
    named = [_packages(path) or path for path in files]
    shown = [
        path
        for path in dict.fromkeys([*read_only, *own, *named])
        if not _is_system(path) or any(map(path.is_relative_to, private))
    ]
    for path in _outermost(shown):
        arguments += _show(path)
    folders = [Path(entry) for entry in os.get_exec_path()]
    visible = [str(folder) for folder in folders if any(map(folder.is_relative_to, shown))]
    env["PATH"] = os.pathsep.join([*visible, *search_path])
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(INSIDE / "work")]
    return [*arguments, "--", str(program), *command[1:]], env


def _show(path: Path, place: Path | None = None) -> list[str]:
    return ["--ro-bind-try", str(path), str(place or path)]


def _is_system(path: Path) -> bool:
    return any(map(path.is_relative_to, _SYSTEM_FOLDERS))


def _outermost(paths: Sequence[Path]) -> Iterable[Path]:
    return (path for path in paths if not any(parent in paths for parent in path.parents))


def _packages(path: Path) -> Path | None:
    """The outermost node_modules that holds a file, in which Node finds what the file needs."""
    return next((each for each in reversed(path.parents) if each.name == "node_modules"), None)


def _node_for(program: Path) -> list[Path]:
    """Node itself often lies in the home folder, where a version manager put it."""
    node = shutil.which("node") if _packages(program.resolve()) else None
    return [Path(os.path.abspath(node))] if node else []


def _installation(program: Path) -> Iterator[Path]:
    """What a program needs: each link on the way to it, with the lib beside a bin."""
    for _ in range(_MOST_LINKS):
        prefix = program.parent.parent
        if program.parent.name == "bin" and prefix != Path.home():
            yield from (prefix / part for part in _INSTALLATION_PARTS)
        yield _packages(program) or program
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / program.readlink()))
