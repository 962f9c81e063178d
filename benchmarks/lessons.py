"""Does each lesson show what it says, whatever the seed? Give lesson names to check only those."""

import sys
import time

from benchmarks.harness import new_home
from mlp_core.experiments.lessons.claims import results_of
from mlp_core.experiments.lessons.files import lesson_files, load_lesson
from mlp_core.experiments.lessons.lesson import Lesson
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.helpers import drain

SEEDS = 5


def train(lesson: Lesson, seed: int) -> dict[str, float]:
    """As the page does: the runs are stored together, and a worker takes them."""
    with new_home():
        workspace, results = Workspace(Store()), dict[str, float]()
        workspace.start([(key, lesson.recipe(key, seed=seed)) for key in lesson.runs])
        drain(workspace.store)
        for run in workspace.runs():
            assert run.status == "finished", run.message
            results |= results_of(run.name, workspace.store.history(run.id), run.metric_name)
    return results


def holds(lesson: Lesson) -> bool:
    """Every expectation is met in every seed, and the same single guess is right."""
    wall, cpu = time.perf_counter(), time.process_time()
    seeds = [train(lesson, seed) for seed in range(SEEDS)]
    wall, cpu = (time.perf_counter() - wall) / SEEDS, (time.process_time() - cpu) / SEEDS
    print(f"{lesson.title}: {wall:.1f} s a seed, {cpu:.1f} s of CPU\n  {lesson.read(seeds[0])}")
    first, is_sound = lesson.right_choices(seeds[0]), True
    for seed, results in enumerate(seeds):
        faults, right = lesson.unmet(results), lesson.right_choices(results)
        if lesson.guesses and (len(right) != 1 or right != first):
            faults.append(f"The right guesses are: {', '.join(right) or 'none'}.")
        is_sound &= not faults
        quoted = ", ".join(f"{results[name]:.3f}" for name in dict.fromkeys(lesson.quotes))
        print(f"  seed {seed}: {quoted}: {' '.join(faults) or 'as expected'}", flush=True)
    return is_sound


def main() -> int:
    files = lesson_files()
    failed = [name for name in sys.argv[1:] or files if not holds(load_lesson(files[name]))]
    print(f"Did not hold: {', '.join(failed)}" if failed else "Every lesson held.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
