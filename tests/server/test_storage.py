"""Migrations, blobs and secrets, on both databases."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from alembic import command
from sqlalchemy import UniqueConstraint, func, literal, select, text
from sqlalchemy.exc import StatementError

from mixatlas.errors import MixatlasError
from mixatlas.options.map import MapOptions
from mixatlas_server.accounts import credentials
from mixatlas_server.accounts.models import Credential
from mixatlas_server.accounts.service import first_owner
from mixatlas_server.blobs.files import CHUNK_BYTES, BlobWriter, blob_chunks, open_blob
from mixatlas_server.blobs.models import Blob, BlobChunk
from mixatlas_server.blobs.sweep import sweep_blobs
from mixatlas_server.database.columns import JsonOf, now
from mixatlas_server.database.migrate import alembic_config, upgrade_schema
from mixatlas_server.database.models import metadata
from mixatlas_server.errors import NotFound


def test_migrations_match_the_models(db):
    command.check(alembic_config())  # Raises if autogenerate would write anything.


def test_every_foreign_key_that_a_deletion_follows_is_indexed():
    for table in metadata.tables.values():
        uniques = [each for each in table.constraints if isinstance(each, UniqueConstraint)]
        leading = {each.columns[0] for each in (table.primary_key, *table.indexes, *uniques)}
        for key in table.foreign_keys:
            never_deleted, stays_small = (
                key.column.table.name == "users",
                table.name == "memberships",
            )
            assert never_deleted or stays_small or key.parent in leading, key.parent


def test_a_later_releases_database_is_left_alone(db):
    db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    db.commit()
    with pytest.raises(MixatlasError, match="later release"):
        upgrade_schema()


def test_a_record_that_could_not_be_read_again_is_not_stored(db):
    invalid = MapOptions(spread_factor=0.5).model_copy(update={"shape": (2, 2)})
    with pytest.raises(StatementError, match="spread_factor is for a growing map"):
        db.scalar(select(literal(invalid, JsonOf(MapOptions))))


def test_a_blob_behaves_like_a_file_in_memory(db):
    rng = random.Random(0)
    for size in (0, 1, CHUNK_BYTES, 2 * CHUNK_BYTES + 7):
        twin, writer = io.BytesIO(rng.randbytes(size)), BlobWriter()
        while piece := twin.read(rng.randint(1, 3 * CHUNK_BYTES // 2)):
            writer.write(piece)
        blob = open_blob(writer.finish())
        assert b"".join(blob_chunks(writer.id)) == twin.getvalue()
        for _ in range(5):
            back, length = -rng.randint(0, size), rng.randint(0, size + 5)
            assert blob.seek(back, io.SEEK_END) == twin.seek(back, io.SEEK_END)
            assert blob.read(length) == twin.read(length)


def test_a_stalled_upload_is_swept_and_cannot_go_on(db):
    stalled, arriving = BlobWriter(), BlobWriter()
    for writer in (stalled, arriving):
        writer.write(bytes(2 * CHUNK_BYTES + 1))
    db.get_one(Blob, stalled.id).held_until = now() - timedelta(seconds=1)
    db.commit()
    sweep_blobs()
    assert db.scalars(select(BlobChunk.blob_id)).all() == [arriving.id] * 2
    with pytest.raises(NotFound, match="stalled"):
        stalled.finish()


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
def test_a_sweep_passes_over_rows_that_another_has_locked(db):
    locked, other = BlobWriter(), BlobWriter()
    for writer in (locked, other):
        writer.write(bytes(2 * CHUNK_BYTES + 1))
        db.get_one(Blob, writer.id).held_until = None
    db.commit()
    db.execute(select(Blob.id).filter_by(id=locked.id).with_for_update())
    db.execute(select(BlobChunk.number).filter_by(blob_id=other.id, number=0).with_for_update())
    chunks = select(BlobChunk.blob_id, BlobChunk.number)
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(sweep_blobs).result(timeout=20)
            assert set(db.execute(chunks)) == {(locked.id, 0), (locked.id, 1), (other.id, 0)}
        finally:
            db.rollback()
    sweep_blobs()
    assert db.execute(chunks).all() == []


def test_secrets_are_stored_hashed_and_expire(db):
    credential, secret = credentials.issue(db, first_owner(db), "token", timedelta(days=1))
    db.commit()
    assert secret[4:] not in str(db.execute(text("SELECT * FROM credentials")).all())
    assert credentials.find(db, "token", secret) is credential
    credential.expires_at = now() - timedelta(seconds=1)
    db.commit()
    assert credentials.find(db, "token", secret) is None
    credentials.forget_expired_credentials()
    assert db.scalar(select(func.count()).select_from(Credential)) == 0
