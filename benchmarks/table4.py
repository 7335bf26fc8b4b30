"""Table 4 of Hsu and Kung: MSE and entropy by value distance, for both trainers."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import common
from mixatlas import GMixSOM

METHODS = {"onehot": "1-of-k", "dcul": "DCUL", "cofc": "COFC"}
UNITS = {"adult": 400, "australian": 100, "cmc": 100}
PUBLISHED = {
    "adult": {"onehot": (0.008, 0.560), "dcul": (0.006, 0.529), "cofc": (0.002, 0.509)},
    "australian": {"onehot": (0.053, 0.554), "dcul": (0.035, 0.489), "cofc": (0.045, 0.480)},
    "cmc": {"onehot": (0.060, 1.416), "dcul": (0.044, 1.405), "cofc": (0.046, 1.392)},
}
_ADULT = ["education", "marital-status", "relationship", "age", "capital-gain", "capital-loss"]
_CMC_RANKS = ["wife_education", "husband_education", "standard_of_living_index"]


def as_in_the_paper(data: Path, name: str) -> pd.DataFrame:
    """Load a table with the numbers of numeric and categorical columns in the paper's Table 3."""
    frame = common.paper_table(data, name)
    if name == "adult":
        return frame[[*_ADULT, "hours-per-week", "class"]]
    return frame.astype(dict.fromkeys(_CMC_RANKS, int)) if name == "cmc" else frame


def measure(frame: pd.DataFrame, name: str, **options: object) -> tuple[float, float]:
    som = GMixSOM(scaling="range", max_units=UNITS[name], **options).fit(frame, "class")
    quality = som.quality(frame, "class")
    return quality.mse, quality.entropy


def rows(data: Path, n_seeds: int) -> Iterator[list[str]]:
    for name, published in PUBLISHED.items():
        frame = as_in_the_paper(data, name)
        yield [name, "paper", *("{:.3f} / {:.3f}".format(*published[m]) for m in METHODS), ""]
        side = round(UNITS[name] ** 0.5)
        for trainer, shape in product(("batch", "online"), (None, (side, side))):
            cells, n_met = [], 0
            for method in METHODS:
                options = {"categories": method, "trainer": trainer, "shape": shape}
                runs = [measure(frame, name, random_state=s, **options) for s in range(n_seeds)]
                cells.append("{:.4f} / {:.3f}".format(*np.mean(runs, axis=0)))
                if method != "onehot":
                    n_met += np.sum(np.array(runs) <= published[method])
            label = f"{trainer}, {'fixed' if shape else 'grown'}"
            yield ["", label, *cells, f"{n_met} of {4 * n_seeds}"]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    common.print_setup()
    print(f"MSE / entropy, mean of {args.seeds} seeds\n")
    header = ["Table", "Map", *METHODS.values(), "DCUL and COFC figures met"]
    common.print_table(header, rows(args.data, args.seeds))


if __name__ == "__main__":
    main()
