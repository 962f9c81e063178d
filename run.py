"""Set MLP Lab up in .venv, then start it. This needs nothing but Python.

python run.py              start the app
python run.py test [...]   run the tests; further words go to pytest
python run.py WORDS        the same as: mlp-lab WORDS
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def install(requirements: str) -> None:
    """Does nothing, and needs no network, if these versions were installed before."""
    wanted = b"".join(file.read_bytes() for file in sorted(ROOT.glob("requirements*.txt")))
    receipt, with_tools = (VENV / f"installed-{n}" for n in (requirements, "requirements-dev.txt"))
    if any(file.exists() and file.read_bytes() == wanted for file in (receipt, with_tools)):
        return
    print(f"Installing {requirements} into {VENV}. This happens once.", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    pip = [str(PYTHON), "-m", "pip", "install", "-r", str(ROOT / requirements)]
    if subprocess.call(pip, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message above says why.")
    receipt.write_bytes(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python gets to run)
        sys.exit("MLP Lab needs Python 3.11 or newer.")
    if words[:1] == ["test"]:
        install("requirements-dev.txt")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *words[1:]]
    else:
        install("requirements.txt")
        os.environ["PYTHONPATH"] = str(ROOT)
        command = [str(PYTHON), "-m", "mlp_core", *words]
    if sys.platform != "win32":
        os.execv(PYTHON, command)  # so that ending this process ends the app
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
