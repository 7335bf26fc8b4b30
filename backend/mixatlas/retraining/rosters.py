"""Find who moved in a table of any length, with only some of its keys in memory at a time.

A *roster* is a Parquet file of each subject's key and segment. To write one or to compare two, the
keys are split into groups by their hash. All rows of a subject then lie in one group, so each group
can be handled on its own.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas._core.archive import File
from mixatlas._core.records import Record
from mixatlas.retraining.movement import Members, as_text, segment_sizes, who_moved
from mixatlas.retraining.report import Flow, Movement, SegmentSize
from mixatlas.segments import Segmentation
from mixatlas.tables import storage

_SCHEMA = pa.schema({"key": pa.large_string(), "segment": pa.int32()})
_FOOTER_KEY = b"mixatlas"
_BATCHES_A_GROUP = 4  # About a million keys, which take some 200 MB to compare.


class _Footer(Record):
    key: str
    sizes: list[SegmentSize]
    without_key: int


def write_roster(
    file: File,
    key: str,
    placed: Iterable[tuple[pd.Series, np.ndarray]],
    n_rows: int,
    segmentation: Segmentation,
) -> None:
    """Write the roster of ``n_rows`` rows, given their keys and segment ids a batch at a time."""
    batches = (
        pa.table([as_text(pa.table({"key": keys})["key"]), segments], schema=_SCHEMA)
        for keys, segments in placed
    )
    counts, without_key = np.zeros(segmentation.next_id, int), 0
    with pq.ParquetWriter(file, _SCHEMA, compression="zstd", use_dictionary=["segment"]) as writer:
        for group in _in_groups(batches, n_rows):
            members = Members.of(key, group["key"], group["segment"].to_numpy(), segmentation)
            writer.write_table(pa.table([members.keys, members.segments], schema=_SCHEMA))
            counts += np.bincount(members.segments, minlength=len(counts))
            without_key += members.without_key
        footer = _Footer(
            key=key, sizes=segment_sizes(counts, segmentation), without_key=without_key
        )
        writer.add_key_value_metadata({_FOOTER_KEY: footer.model_dump_json()})


class Roster:
    """What :func:`write_roster` wrote. Only its footer is held in memory."""

    def __init__(self, file: File) -> None:
        self._file = pq.ParquetFile(file)
        self._footer = _Footer.model_validate_json(self._file.metadata.metadata[_FOOTER_KEY])
        self.key, self.sizes = self._footer.key, self._footer.sizes

    def write_moves_since(self, earlier: "Roster", file: File) -> Movement:
        """Write the ``changes`` of :func:`who_moved` as Parquet, and return its summary."""
        n_keys = max(roster._file.metadata.num_rows for roster in (earlier, self))
        summaries, writer = [], None
        with ExitStack() as stack:
            for before, after in zip(earlier._groups(n_keys), self._groups(n_keys), strict=True):
                summary, changes = who_moved(before, after)
                table = pa.Table.from_pandas(changes, preserve_index=False)
                writer = writer or stack.enter_context(
                    pq.ParquetWriter(file, table.schema, compression="zstd")
                )
                writer.write_table(table)
                summaries.append(summary)
        return _added_up(summaries)

    def _groups(self, n_keys: int) -> Iterator[Members]:
        """Yield the subjects of each group. The ``sizes`` are those of the whole roster."""
        batches = (pa.table(batch) for batch in self._file.iter_batches(storage.BATCH_ROWS))
        for group in _in_groups(batches, n_keys):
            keys, segments = group["key"].combine_chunks(), group["segment"].to_numpy()
            yield Members(keys=keys, segments=segments, **dict(self._footer))


def _in_groups(batches: Iterable[pa.Table], n_rows: int) -> Iterator[pa.Table]:
    """Regroup rows by key, keeping their order within a group. ``n_rows`` sets how many groups."""
    n_groups = -(-n_rows // (_BATCHES_A_GROUP * storage.BATCH_ROWS))
    if n_groups <= 1:
        yield pa.concat_tables([_SCHEMA.empty_table(), *batches])
        return
    pieces: list[list[int]] = [[] for _ in range(n_groups)]  # Their offsets in the file, by group.
    with TemporaryFile() as file:
        for batch in batches:
            texts = batch["key"].fill_null("").to_numpy()
            groups = pd.util.hash_array(texts, categorize=False) % n_groups
            for group, offsets in enumerate(pieces):
                offsets.append(file.tell())
                with pa.ipc.new_stream(file, _SCHEMA) as stream:
                    stream.write_table(batch.filter(groups == group))
        for offsets in pieces:
            found = [_SCHEMA.empty_table()]
            for offset in offsets:
                file.seek(offset)
                found.append(pa.ipc.open_stream(file).read_all())
            yield pa.concat_tables(found)


def _added_up(summaries: list[Movement]) -> Movement:
    flows: Counter[tuple[int | None, int | None]] = Counter()
    for summary in summaries:
        flows.update({(flow.before, flow.after): flow.size for flow in summary.flows})
    routes = sorted(flows, key=lambda route: [end or 0 for end in route])
    totals: dict[str, object] = {
        name: sum(getattr(summary, name) for summary in summaries)
        for name in ("stayed", "moved", "came", "left")
    }
    totals["flows"] = [Flow(before=was, after=now, size=flows[was, now]) for was, now in routes]
    return summaries[0].model_copy(update=totals)
