"""Renew what assets/ holds beside the weights, which stay untouched.

Run it after a change to a shipped model, the synthetic digits or the measures themselves. Name
data sets to renew only theirs.
"""

import sys

import msgspec

from mlp_core.analysis import familiarity
from mlp_core.analysis.adversarial import STORED_ATTACKS, accuracy_under_attack, stored_attacks
from mlp_core.data.datasets import can_be_downloaded, require
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.models import shipped
from mlp_core.paths import write_atomically


def main() -> None:
    for name in sys.argv[1:] or SHIPPED:
        require(dataset := SHIPPED[name])
        neighbours = familiarity.fit_neighbours(dataset)
        write_atomically(familiarity.stored_path(dataset), familiarity.to_npz(neighbours))
        if can_be_downloaded(dataset):  # the other curves are measured when they are shown
            curves = stored_attacks()
            for model_id in shipped.SHIPPED:
                if (model := shipped.shipped_model(model_id)).dataset == dataset:
                    curves[model_id] = [round(a, 4) for a in accuracy_under_attack(model)]
            write_atomically(STORED_ATTACKS, msgspec.json.encode(curves) + b"\n")


if __name__ == "__main__":
    main()
