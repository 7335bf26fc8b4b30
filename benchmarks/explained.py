"""The tables on which answers about a target are judged, and their splits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from sklearn.model_selection import train_test_split

from mixatlas import Table, read_table
from mixatlas.data.kinds import MAPPABLE, TargetKind
from mixatlas.data.target import Target

Folder = Literal["tune", "check"]

_CLASSES = {
    "tune": "car cmc colic credit.g diabetes hypothyroid kr.vs.kp vehicle waveform5000",
    "check": "credit.a hepatitis ionosphere nursery page.blocks sick spambase splice tic-tac-toe",
}
_NUMBERS = {"tune": "abalone autompg cpu.act", "check": "autoprice bodyfat kin8nm"}
_BUSINESS = {
    "Telco": "Telco-Customer-Churn.csv",
    "bank": "bank-additional.csv",
    "cards": "default of credit card clients.xlsx",
}
_SHORT = 500
_RARE = 0.05


@dataclass(frozen=True)
class Case:
    """A table whose last column is to be explained."""

    name: str
    table: Table
    kind: TargetKind

    @classmethod
    def read(cls, name: str, file: Path, kind: TargetKind) -> Self:
        table = read_table(file)
        kinds = {c: k for c, k in table.kinds.items() if k in MAPPABLE and c != "Instance_name"}
        return cls(name, Table(table.frame[list(kinds)], kinds), kind)

    @property
    def target(self) -> Target:
        name = self.table.frame.columns[-1]
        return Target.learn(self.table.frame[name], self.table.kinds[name], self.kind)

    def split(self, seed: int) -> list[np.ndarray]:
        """Return the 70% of rows to learn from, and the 30% to test on."""
        codes = self.target.codes
        rows = np.flatnonzero(np.bincount(codes)[codes] > 3)
        return train_test_split(rows, test_size=0.3, stratify=codes[rows], random_state=seed)

    def short(self) -> Self:
        rows = np.random.default_rng(0).permutation(len(self.table.frame))[:_SHORT]
        return replace(self, name=f"{self.name}, {_SHORT} rows", table=self.table.take(rows))

    def thinned(self) -> Self:
        """Cut the second commonest class down to 5% of the rows."""
        codes = self.target.codes
        rare = codes == np.argsort(-np.bincount(codes))[1]
        kept = np.random.default_rng(0).permutation(np.flatnonzero(rare))
        kept = kept[: round((~rare).sum() * _RARE / (1 - _RARE))]
        rows = np.union1d(kept, np.flatnonzero(~rare))
        return replace(self, name=f"{self.name}, 5% class", table=self.table.take(rows))


def public_cases(data: Path, folder: Folder) -> Iterator[Case]:
    for names, kind in ((_CLASSES, "class"), (_NUMBERS, "numeric")):
        for name in names[folder].split():
            yield Case.read(name, data / "benchmarks" / folder / f"{name}.arff.gz", kind)


def weak_cases(data: Path, folder: Folder) -> Iterator[Case]:
    """Yield business tables, short samples and rare classes, where signals are weaker."""
    business = [Case.read(n, data / "as-found" / file, "class") for n, file in _BUSINESS.items()]
    yield from business
    for case in [*business, *public_cases(data, folder)]:
        codes = case.target.codes
        if len(codes) >= 2 * _SHORT:
            yield case.short()
        second = np.sort(np.bincount(codes))[-2] / len(codes)
        if case.kind == "class" and len(codes) >= _SHORT and second > 2 * _RARE:
            yield case.thinned()
