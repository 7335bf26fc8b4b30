"""Make a version: apply its change to the dataset's newest manifest, and publish the result."""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import update
from sqlalchemy.orm import Session

from mixatlas._core.wording import count
from mixatlas.errors import MixatlasError
from mixatlas.tables import AmbiguityError, schema_changes
from mixatlas.tables.findings import listed
from mixatlas_server.activity.service import record
from mixatlas_server.datasets import service
from mixatlas_server.datasets.contents import findings_in, stored_reading
from mixatlas_server.datasets.manifests import parts_of
from mixatlas_server.datasets.models import UPLOADS, DatasetPart, DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.models import Job
from mixatlas_server.prepared.following import follow
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.manifest import Manifest
from mixatlas_worker.handlers.origins import order_for, run_origin
from mixatlas_worker.handlers.part_files import digest_of, sheets_in


def read_version(job: JobContext) -> None:
    """Apply a version's change to the newest list of parts, and publish it in one commit."""
    version = job.subject(DatasetVersion)
    newest = version.dataset.current
    before = parts_of(job.db, newest)
    if version.superseded:
        raise Conflict(service.no_longer_waits(version))
    is_restore = version.action == "restore"
    base = service.find_version(job.db, version.dataset, version.rereads) if is_restore else newest
    manifest, origin, produced = Manifest(job, version, base), base.origin if base else None, None
    try:
        if version.action == "refresh":
            order = order_for(version, before)
            origin, produced = order.origin, run_origin(job, order, manifest)
            manifest.check(version.change)
        elif not is_restore:
            job.progress("Reading the file", 0.0)
            _change(job, version, manifest)
    except MixatlasError as error:
        _leave_what_settles(job, version, manifest, error)
        raise
    job.progress("Storing the table", 0.9)
    parts, reading = manifest.parts, manifest.reading
    changes = _refreshed_rows(before, parts) if produced else _row_changes(before, manifest)
    changes += schema_changes(stored_reading(before[-1].table_id), reading) if before else []
    notes = [finding.text for finding in findings_in(parts)]
    own = manifest.twin or next((p for p in parts if p.file_id == version.file_id), parts[-1])
    deed, resent = _deed(version, manifest), _sent_before(version, manifest)
    with job.finish() as db:
        db.add_all(parts)
        for part in parts:
            part.digest = manifest.digests.get(part.file_id, part.digest)
        db.flush()
        if version.action in UPLOADS:
            _supersede(db, version, resent)
        version.last_part_id, version.basis_id = parts[-1].id, manifest.basis_id
        version.options = manifest.settings.changed(own.options.stated())
        version.file_id, version.origin = own.file_id, origin
        if produced and origin:
            version.filename = own.filename
            version.mode = "append" if own.previous_id else "replace"
            version.dataset.adopt(origin)
        version.n_rows, version.n_columns = sum(p.n_rows for p in parts), len(reading.columns)
        version.target = manifest.target if manifest.target in reading.columns else None
        version.notes, version.changes = notes, changes
        version.question, version.choices, version.sheets = None, [], []
        if produced and produced.publish:
            produced.publish(db)
        if before:
            record(db, version.job.user, deed, version.dataset)
        if not before or before[-1].id != parts[-1].id:
            follow(db, version)


def _change(job: JobContext, version: DatasetVersion, manifest: Manifest) -> None:
    if version.action == "append":
        is_earlier = DatasetVersion.sent_as < version.sent_as
        service.refuse_to_pass_a_replacement(
            job.db, version.dataset, is_earlier, Job.state != "cancelled"
        )
        if not manifest.parts:
            raise Conflict(f"“{version.dataset.name}” has no rows yet to append to.")
        manifest.append(version.change)
    elif version.action == "remove":
        manifest.remove()
    elif version.action == "replace" or not manifest.parts:
        manifest.replace(version.change)
    else:
        manifest.correct(version.change)
    manifest.check(version.change)


def _leave_what_settles(
    job: JobContext, version: DatasetVersion, manifest: Manifest, error: MixatlasError
) -> None:
    """Commit what the user needs to fix a failed reading: its question and the file's sheets."""
    with job.committing():
        with suppress(MixatlasError):
            version.sheets = list(sheets_in(manifest.file)) if manifest.file else []
        if isinstance(error, AmbiguityError):
            version.question, version.choices = error.question, list(error.changes)


def _sent_before(version: DatasetVersion, manifest: Manifest) -> list[UUID]:
    """Return the waiting versions whose file has now been appended from another upload."""
    if version.action != "append" or not version.file_id:
        return []
    return [
        other.id
        for other in version.dataset.waiting
        if other.action == "append"
        and other.is_abandoned
        and not other.duplicate
        and other.change.get("sheet") in (None, version.change.get("sheet"))
        and other.file_id
        and digest_of(other.file_id) == manifest.digests[version.file_id]
    ]


def _supersede(db: Session, version: DatasetVersion, resent: list[UUID]) -> None:
    """Mark as superseded the waiting files that were sent again, and older replacements.

    Retrying an older replacement would discard this version's rows.
    """
    is_older = (DatasetVersion.action == "replace") & (DatasetVersion.sent_as < version.sent_as)
    db.execute(
        update(DatasetVersion)
        .filter_by(dataset_id=version.dataset_id, last_part_id=None)
        .where(is_older | DatasetVersion.id.in_(resent))
        .values(superseded=True)
    )


def _row_changes(before: list[DatasetPart], manifest: Manifest) -> list[str]:
    """Say how many rows the version lost, or did not add."""
    now = {part.file_id: part.n_rows for part in manifest.parts}
    changes = [
        f"{listed([part.filename])} gave {count(part.n_rows, 'row')}, and now gives {n_rows:,}."
        for part in before
        if (n_rows := now.get(part.file_id, part.n_rows)) != part.n_rows
    ]
    if gone := [part for part in before if part.file_id not in now]:
        n_rows, names = sum(part.n_rows for part in gone), [part.filename for part in gone]
        changes.append(f"Took away the {count(n_rows, 'row')} of {listed(names)}.")
    if manifest.twin:
        name = listed([manifest.twin.filename])
        changes.append(f"Added no rows: the table has this file already, as {name}.")
    return changes


def _refreshed_rows(before: list[DatasetPart], parts: list[DatasetPart]) -> list[str]:
    """Say what a refresh did to the rows."""
    n_before, n_now = (sum(part.n_rows for part in each) for each in (before, parts))
    if not before:
        return []
    if parts[0].file_id != before[0].file_id:
        return [f"Replaced {count(n_before, 'row')} with {n_now:,}."]
    return [f"Added {count(n_now - n_before, 'row')}." if n_now > n_before else "No row is new."]


def _deed(version: DatasetVersion, manifest: Manifest) -> str:
    """Describe the change for the activity log."""
    dataset, file = f"“{version.dataset.name}”", f"“{version.filename}”"
    rows = count(manifest.parts[-1].n_rows, "row")
    if manifest.twin:
        return f"sent {file} to {dataset}, which had its rows already"
    return {
        "replace": f"replaced the rows of {dataset} with the {rows} of {file}",
        "append": f"appended {rows} to {dataset} from {file}",
        "correct": f"changed how {dataset} is read",
        "remove": f"removed the rows of {file} from {dataset}",
        "restore": f"restored version {version.rereads} of {dataset}",
        "refresh": f"refreshed {dataset}",
    }[version.action]
