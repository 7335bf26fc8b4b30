"""Make a version by running its dataset's origin, whose files then enter as uploads do."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from sqlalchemy.orm import Session

from mixatlas.tables import Reading
from mixatlas_server.datasets.models import DatasetPart, DatasetVersion
from mixatlas_server.datasets.origins import Origin
from mixatlas_server.remote.shapes import check_none_lost
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.manifest import Manifest
from mixatlas_worker.handlers.part_files import NewFile

# By the origin's kind, a function of a JobContext and an Order that returns what it Produced.
PRODUCERS = {
    "query": "sources:fetch_query",
    "objects": "sources:fetch_objects",
    "prepared": "preparing:prepare_version",
}


@dataclass(frozen=True)
class Order:
    version: DatasetVersion
    origin: Origin
    parts: list[DatasetPart]
    """The parts of the newest version, if there is one."""
    is_edit: bool
    """Whether someone has just saved the origin, or those parts come from another."""
    may_append: bool


@dataclass(frozen=True)
class Produced:
    files: list[NewFile]
    appends: bool = False
    """Whether the files follow the present parts. If so, there may be none."""
    keeps_columns: bool = False
    """Whether to fail if the files lack a column of the present parts."""
    like: Reading | None = None
    """The rules by which the files are read, in place of those of the present parts."""
    publish: Callable[[Session], object] | None = None
    """Writes the producer's own rows, in the commit that publishes the version."""


def order_for(version: DatasetVersion, parts: list[DatasetPart]) -> Order:
    newest = version.dataset.current
    origin = version.origin or version.dataset.origin
    assert origin
    # An older version may have been restored, whose rows another query gave.
    is_same = newest is not None and newest.origin == origin
    may_append = bool(parts) and version.mode == "append" and (is_same or bool(version.origin))
    return Order(version, origin, parts, bool(version.origin) or not is_same, may_append)


def run_origin(job: JobContext, order: Order, manifest: Manifest) -> Produced:
    """Run the origin, and put its files into the manifest unless that has just these already."""
    produce = resolve_name(f"{__package__}.{PRODUCERS[order.origin.kind]}")
    produced: Produced = produce(job, order)
    files, change = produced.files, order.version.change
    is_plain = not change and not order.version.afresh
    if is_plain and not produced.appends and manifest.consists_of(files):
        return produced
    before = manifest.reading if manifest.parts else None
    if order.is_edit and not produced.appends:
        # A different query may give a column another type, so forget the parts, but keep people's
        # settings.
        manifest.parts, manifest.basis_id = [], None
    if produced.like is not None:
        manifest.start_like(produced.like)
    # What was set for a file, such as its sheet, still holds when it is fetched again.
    options = {} if order.version.afresh else {p.filename: p.options.stated() for p in order.parts}
    for at, file in enumerate(files):
        with manifest.taking(file, at, len(files)):
            add = manifest.append if at or produced.appends else manifest.replace
            add(options.get(file.name, {}) | change)
    if before and produced.keeps_columns and is_plain:
        check_none_lost(_own_columns(before), _own_columns(manifest.reading))
    return produced


def _own_columns(reading: Reading) -> dict[str, object]:
    """Return the columns of the file, without those made for the options of a multiple choice."""
    return {rule.source or name: rule for name, rule in reading.columns.items()}
