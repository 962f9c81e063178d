"""Set MLP Lab up in .venv, then start it. This needs nothing but Python.

python run.py              start the app
python run.py test [...]   run the tests; --quick skips the slow ones; further words go to pytest
python run.py WORDS        the same as: mlp-lab WORDS

A Python that is too old runs this file as far as the message that says so. That is why it uses no
recent syntax, and why some annotations are in quotes.
"""

import os
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent

# What the packages in requirements.txt have wheels for.
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 15)
OLDEST_MACOS = (14,)
OLDEST_GLIBC = (2, 28)

WINDOWS_PATH_LIMIT = 259
LONGEST_INSTALLED_PATH = len("/Lib/site-packages/") + 167  # one of PyTorch's licence files

ON_ALL_CORES = ["-n", "logical", "--maxprocesses=4", "--dist=worksteal"]

# Two Pythons that print the same here can use the same installed packages.
PRINT_KIND = (
    "import platform, sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'), platform.machine())"
)


def release(version: str) -> "tuple[int, ...]":  # A SyntaxError here? Use python3, not python.
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def why_unsupported() -> str:
    """What stands in the way and what to do about it, or nothing."""
    pythons = "Python {}.{} to {}.{}".format(*OLDEST_PYTHON, *NEWEST_PYTHON)
    remedy = f"Install {pythons} from https://www.python.org/downloads/ and run this with it."
    elsewhere = "Use another computer, or open MLP Lab served from one: see docs/classroom.md."
    if not OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON:
        return "This is Python {}.{}. {}".format(*sys.version_info[:2], remedy)
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return f"It needs the standard Python, not PyPy or a free-threaded build. {remedy}"
    if sys.maxsize < 2**32:
        return f"PyTorch needs a 64-bit Python on a 64-bit system, and this one is 32-bit. {remedy}"
    system, machine = platform.system(), platform.machine()
    if system == "Windows":
        if sysconfig.get_platform() != "win-amd64":
            return f'{remedy} Choose "Windows installer (64-bit)", on an Arm laptop too.'
    elif system == "Darwin":
        if machine != "arm64":
            return (
                f"PyTorch is no longer made for Intel Macs. {elsewhere}\n"
                f"If this Mac has an Apple chip, only its Python is for Intel. {remedy}"
            )
        if release(platform.mac_ver()[0]) < OLDEST_MACOS:
            return f"PyTorch needs macOS {OLDEST_MACOS[0]} or newer. Update macOS."
    elif system == "Linux" and machine in ("x86_64", "aarch64"):
        library, version = platform.libc_ver()
        if library != "glibc" or release(version) < OLDEST_GLIBC:
            return "PyTorch needs a Linux with glibc {}.{} or newer. {}".format(
                *OLDEST_GLIBC, elsewhere
            )
    else:
        return f"PyTorch is not made for {system} on {machine}. {elsewhere}"
    return ""


def environment_folder() -> Path:
    """.venv, unless Windows would find the paths inside it too long."""
    for folder in (ROOT / ".venv", Path.home() / ".mlp-lab-venv"):
        too_deep = len(str(folder)) + LONGEST_INSTALLED_PATH > WINDOWS_PATH_LIMIT
        if not (too_deep and platform.system() == "Windows"):
            return folder
    sys.exit(f"Windows cannot install PyTorch in so deep a folder. Move {ROOT} to C:\\mlp-lab.")


def python_in(folder: Path) -> str:
    return str(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))


def output_of(python: str, code: str) -> bytes:
    """Empty if that Python does not start, or fails before it prints."""
    try:
        return subprocess.run([python, "-I", "-c", code], capture_output=True).stdout
    except OSError:
        return b""


def why_unusable(folder: Path) -> str:
    kind = output_of(python_in(folder), f"import pip; {PRINT_KIND}")
    if not kind or not (folder / "pyvenv.cfg").exists():
        return "does not work"
    if kind != output_of(sys.executable, PRINT_KIND):
        return "was made by another Python"
    made_in = folder / "made-in"
    if made_in.exists() and made_in.read_bytes() != bytes(folder.resolve()):
        return "was moved"  # its scripts, such as pip, still lead to the old place
    return ""


def prepare(folder: Path) -> None:
    """Leave a sound environment as it is, and build any other anew."""
    if folder.exists():
        fault = why_unusable(folder)
        if not fault:
            return
        if folder.resolve() != folder.parent.resolve() / folder.name or folder.is_file():
            sys.exit(f"{folder} {fault}, and is a link or a file. Remove it and run this again.")
        if Path(sys.prefix).resolve() == folder.resolve():
            sys.exit(f"{folder} {fault}, and is in use. Run this again in a new terminal.")
        print(f"{folder} {fault}, so it is built again. Your runs are kept.", file=sys.stderr)
    try:
        venv.create(folder, clear=True, with_pip=True, symlinks=sys.platform != "win32")
        (folder / "made-in").write_bytes(bytes(folder.resolve()))
    except subprocess.CalledProcessError:
        sys.exit("This Python cannot set up pip. On Debian and Ubuntu, install python3-venv.")
    except (OSError, ValueError) as error:
        sys.exit(
            f"{folder} cannot be built ({error}). Close MLP Lab if it is running, or move it to "
            "a folder that you can write to."
        )


def install(folder: Path, requirements: str) -> None:
    """Does nothing, and needs no network, if these versions were installed before."""
    wanted = b"".join(file.read_bytes() for file in sorted(ROOT.glob("requirements*.txt")))
    receipt, with_tools = (
        folder / f"installed-{name}" for name in (requirements, "requirements-dev.txt")
    )
    if any(file.exists() and file.read_bytes() == wanted for file in (receipt, with_tools)):
        return
    print(f"Installing {requirements} into {folder}. This happens once.", file=sys.stderr)
    pip = [python_in(folder), "-m", "pip", "install", "--only-binary=:all:"]  # compile nothing
    if subprocess.call([*pip, "-r", str(ROOT / requirements)], stdout=sys.stderr):
        sys.exit("The installation failed; pip's message above says why. See docs/install.md.")
    receipt.write_bytes(wanted)


def main(words: "list[str]") -> int:
    obstacle = why_unsupported()
    if obstacle:
        sys.exit(f"MLP Lab cannot be installed here. {obstacle}")
    folder = environment_folder()
    prepare(folder)
    if words[:1] == ["test"]:
        install(folder, "requirements-dev.txt")
        os.chdir(ROOT)
        command = [python_in(folder), "-m", "pytest", *ON_ALL_CORES, *words[1:]]
    else:
        install(folder, "requirements.txt")
        os.environ["PYTHONPATH"] = str(ROOT)
        command = [python_in(folder), "-m", "mlp_core", *words]
    if sys.platform != "win32":
        os.execv(command[0], command)  # so that ending this process ends the app
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
