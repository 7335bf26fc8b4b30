"""The colours of classes, values and segments, which every figure, file and screen shares."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mixatlas.data.target import Target

# Okabe and Ito's colours, then Tol's muted ones: both sets are made for colour-blind readers.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44aa99", "#ddcc77", "#aa4499", "#117733", "#cc6677"),
)
_COLD_TO_WARM = ("#245f9e", "#56b4e9", "#f0e442", "#e69f00", "#ad4612")


def colour_of(index: int) -> str:
    """Return the colour of a class, value or segment, the same in every view."""
    return PALETTE[index % len(PALETTE)]


def class_colours(target: "Target") -> list[str]:
    """Return each class's colour. The bins of a numeric target run from cold to warm."""
    n_classes = len(target.labels)
    if target.kind == "class":
        return [colour_of(code) for code in range(n_classes)]
    last = len(_COLD_TO_WARM) - 1
    return [_COLD_TO_WARM[round(last * code / (n_classes - 1))] for code in range(n_classes)]
