"""Does each lesson show what it says, whatever the seed? Give lesson names to check only those."""

import sys
import time

import numpy as np

from mlp_core.experiments.lessons import figures_of, lesson_files, load_lesson
from mlp_core.runs.run import History
from mlp_core.training.trainer import Trainer

SEEDS = 5


def main() -> int:
    files, failures = lesson_files(), 0
    for name in sys.argv[1:] or files:
        lesson = load_lesson(files[name])
        for seed in range(SEEDS):
            figures, started = dict[str, float](), time.perf_counter()
            for run in lesson.runs:
                recipe = lesson.recipe(run, seed=seed)
                reports = list(Trainer(recipe).run())
                losses = np.concatenate([report.losses for report in reports])
                figures |= figures_of(run, History([r.point for r in reports], losses))
            if seed == 0:
                print(f"{lesson.title}\n  {lesson.read(figures)}")
            unmet = lesson.unmet(figures)
            failures += bool(unmet)
            print(f"  seed {seed}: {time.perf_counter() - started:.0f} s, {unmet or 'as expected'}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
