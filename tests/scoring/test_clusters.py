"""A model travels to other processes, and scores partitions of any size there."""

import io
import pickle
from uuid import uuid4

import dask.dataframe as dd
import pandas as pd
from distributed import Client, LocalCluster

from mixatlas import Model, read_table
from mixatlas_worker.handlers import scoring
from mixatlas_worker.parcels import read_parcel, write_parcel


def test_a_pickle_holds_the_model_file_and_nothing_that_was_cached(model, rows):
    before = pickle.dumps(model)
    scores = model.score(rows)
    assert pickle.dumps(model) == before  # Dask names its tasks by these bytes.
    copy = pickle.loads(before)
    assert isinstance(copy, Model)
    pd.testing.assert_frame_equal(copy.score(rows), scores)


def test_no_rows_give_the_columns_and_types_of_many(model, rows):
    some = rows[model.required]
    pd.testing.assert_frame_equal(model.score(some[:0]), model.score(some)[:0])


def test_dask_scores_each_partition_as_the_whole_is_scored(model, rows, tmp_path):
    rows = rows.astype({"plan": object}).set_axis(pd.RangeIndex(1000, 1600, name="id"))
    rows.loc[1003, "plan"], rows.loc[1590, "plan"] = "Student", None
    frame = dd.from_pandas(rows, npartitions=4)
    assert frame.dtypes["plan"] == "string"  # Dask's own, whose missing value is pd.NA.
    is_kept = (rows.index < 1150) | (rows.index >= 1300)
    frame = frame[(frame.index.to_series() < 1150) | (frame.index.to_series() >= 1300)]
    meta = model.score(frame.head(0))
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=tmp_path,
    )
    with cluster, Client(cluster):
        assert frame.map_partitions(len).compute().tolist() == [150, 0, 150, 150]
        scores = frame.map_partitions(model.score, meta=meta).compute()
    pd.testing.assert_frame_equal(scores, model.score(rows[is_kept]), check_index_type=False)
    assert scores.loc[1003, "unseen"] == "plan: Student"


def test_scores_are_the_same_after_passing_between_workers(model, rows, monkeypatch):
    table = read_table(rows, like=model.reading)
    monkeypatch.setattr(scoring, "table_by_id", lambda _: table)

    def passed(value):
        write_parcel(value, file := io.BytesIO())
        return read_parcel(io.BytesIO(file.getvalue()))

    work = scoring.ScoreRange.from_state(passed(scoring.ScoreRange(model, uuid4()).to_state()))
    scores = passed(work([100, 300])).to_pandas()
    pd.testing.assert_frame_equal(scores, model.score(table)[100:300].reset_index(drop=True))
