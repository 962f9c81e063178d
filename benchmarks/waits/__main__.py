import os
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import waits
from benchmarks.harness import DATA, new_home
from benchmarks.waits import page, programs
from benchmarks.waits.inputs import SUBJECTS
from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.sources.terminal import fetch_extractor

WAYS = {"python": programs.in_python, "command": programs.by_command, "page": page.on_the_page}
SIZES = ("small", "large")


@contextmanager
def afresh(title: str) -> Iterator[Path]:
    print(title, flush=True)
    with new_home() as home:
        yield home


def measure(subject: str, ways: list[str], is_large: bool) -> None:
    if subject in SUBJECTS:
        ending, make, small, large = SUBJECTS[subject]
        content = make(count := large if is_large else small)
        for way in ways:
            with afresh(f"{subject}, {count:,}: {way}") as home:
                if subject == "photos":
                    fetch_extractor()
                (file := home / f"mine{ending}").write_bytes(content)
                WAYS[way](file)
    elif subject == "hand-ins" and "page" in ways:
        with afresh(f"hand-ins, {(count := 300 if is_large else 30)}: page"):
            page.checking_hand_ins(count)
    elif subject == "tables" and "command" in ways and is_large:
        with afresh(f"other tables, {MAX_EXAMPLES:,}: command") as home:
            programs.other_tables(home, MAX_EXAMPLES)
    elif subject == "shipped" and "command" in ways and not is_large:
        with afresh("the shipped models: command") as home:
            programs.with_shipped_models(home, DATA / "drawings.jsonl.gz")


def main() -> None:
    subjects = [*SUBJECTS, "hand-ins", "tables", "shipped"]
    parser = ArgumentParser(description=waits.__doc__)
    parser.add_argument("subjects", nargs="*", help=", ".join(subjects))
    parser.add_argument("--way", choices=WAYS, action="append")
    parser.add_argument("--size", choices=SIZES, action="append")
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    for subject in args.subjects or subjects:
        for size in args.size or SIZES:
            measure(subject, args.way or list(WAYS), size == "large")


if __name__ == "__main__":
    main()
