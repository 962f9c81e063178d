"""Measure ioc-nn against its twin under label noise, and store it for the Results page."""

from itertools import product

import msgspec
from tqdm import tqdm

from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.experiments.label_noise import SHARES, noise_recipe, run_trial
from mlp_core.paths import ASSETS, write_atomically
from mlp_core.plots.results import noise_values

SEEDS = 3
METRICS = ("train_accuracy", "last_test_accuracy", "best_test_accuracy")


def main() -> None:
    grid = list(product(SHIPPED.values(), (True, False), SHARES, range(SEEDS)))
    trials = [run_trial(noise_recipe(*settings)) for settings in tqdm(grid)]
    write_atomically(ASSETS / "results" / "label-noise.json", msgspec.json.encode(trials))
    print("mean % for ioc-nn / its twin, at p =", *SHARES)
    for dataset, metric in product(SHIPPED, METRICS):
        mine = [trial for trial in trials if trial.recipe["dataset"] == dataset]
        convex, free = (100 * noise_values(mine, metric, c).mean(axis=1) for c in (True, False))
        print(
            dataset,
            metric,
            *(f"{a:.1f} / {b:.1f}" for a, b in zip(convex, free, strict=True)),
            sep=" | ",
        )


if __name__ == "__main__":
    main()
