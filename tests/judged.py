"""A made-up table with a rare class, three even classes and an amount."""

import numpy as np

from mlp_core.data.sources.tables import from_sheet
from mlp_core.data.tables.sheet import read_sheet


def parcels_csv(label, count=600, seed=0):
    """`label` is lost, speed or price. The shelf says nothing of any."""
    rng = np.random.default_rng(seed)
    weight, distance = rng.uniform(1, 20, count).round(1), rng.uniform(5, 900, count).round()
    shelf, carrier = rng.normal(size=count).round(2), rng.integers(3, size=count)
    price = 3 + weight * distance / 300 + 4 * carrier + rng.normal(size=count)
    risk = distance / 300 + carrier / 2 + rng.normal(size=count) / 2
    labels = {
        "lost": np.where(risk > np.quantile(risk, 0.9), "lost", "safe"),
        "speed": np.array(["fast", "usual", "slow"])[np.digitize(risk, [1.5, 2.5])],
        "price": [f"${value:.2f}" for value in price],
    }
    carriers = np.array(["air", "rail", "road"])[carrier]
    rows = zip(weight, distance, shelf, carriers, labels[label], strict=True)
    lines = [f"weight,distance,shelf,carrier,{label}", *(",".join(map(str, row)) for row in rows)]
    return "\n".join([*lines, ""]).encode()


def parcels(label):
    return from_sheet(read_sheet(parcels_csv(label)), label, None).collection
