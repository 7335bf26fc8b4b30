import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from benchmarks import common, table4
from mixatlas import GMixSOM, MixatlasError
from mixatlas.options.map import MapOptions
from mixatlas.som import held_out_information


@pytest.mark.parametrize("trainer", ["batch", "online"])
@pytest.mark.parametrize("lattice", ["hex", "rect"])
@pytest.mark.parametrize("shape", [None, (5, 8)])
def test_every_trainer_and_lattice_separates_the_groups(frame, trainer, lattice, shape):
    som = GMixSOM(trainer=trainer, lattice=lattice, shape=shape, max_units=40).fit(frame, "group")
    quality = som.quality(frame, "group")
    assert som.n_units_ == 40
    assert quality.entropy < 0.1
    assert quality.topographic_error < 0.35
    assert quality.mse < som.history_[0].mse / 2
    apart = cdist(som.positions_, som.positions_)
    for unit, neighbours in enumerate(som.neighbours_):
        assert set(neighbours) - {-1} == set(np.flatnonzero(np.isclose(apart[unit], 1)))
    assert np.sort(apart)[:, 1].min() == pytest.approx(1)


@pytest.mark.parametrize(("lattice", "hole"), [("hex", 1), ("rect", 0)])
@pytest.mark.parametrize("size", [33, 150, 400])
def test_grown_maps_have_no_holes_or_tendrils(frame, lattice, hole, size):
    grown = GMixSOM(lattice=lattice, max_units=size, epochs=1).fit(frame, "group").lattice_
    touching = (grown.neighbours >= 0).sum(axis=1)
    assert touching.min() > hole
    assert np.mean(touching < 2) < 0.1
    around = grown.extended(grown.free_sites()).neighbours[size:]
    assert ((around < 0) | (around >= size)).any(axis=1).all()


def test_a_lower_spread_factor_gives_a_smaller_map(frame):
    done = []
    small = GMixSOM(spread_factor=0.01).fit(frame, progress=done.append)
    assert small.n_units_ < GMixSOM(spread_factor=0.7).fit(frame).n_units_
    assert done == sorted(done)
    assert done[-1] == 1


@pytest.mark.parametrize("guided", [False, True])
def test_one_seed_gives_one_map_whatever_the_threads_or_column_order(monkeypatch, guided):
    table = common.mixed_table(120_000, 3, 3, missing=0.05)  # Longer than the sample.
    found = []
    for threads, columns in [("1", table.columns), ("3", table.columns[::-1])]:
        monkeypatch.setenv("MIXATLAS_THREADS", threads)
        som = GMixSOM(guided=guided, max_units=200).fit(table[columns], "class")
        found.append(som.assign(table))
    assert som.history_[-1].rows >= 100_000
    np.testing.assert_array_equal(found[0].units, found[1].units)
    np.testing.assert_array_equal(found[0].errors, found[1].errors)


def test_a_row_gets_the_same_bits_alone_and_after_saving(frame, som):
    file = io.BytesIO()
    som.save(file)
    loaded, together = GMixSOM.load(file), som.assign(frame)
    assert loaded.get_params() == som.get_params()
    assert loaded.hierarchies_ == som.hierarchies_
    for row in range(40):
        alone = loaded.assign(frame.iloc[[row]])
        assert (alone.units[0], alone.errors[0]) == (together.units[row], together.errors[row])


def test_all_views_of_the_distance_agree(frame, som):
    rows = frame.dropna(subset="noise")
    distances, found = som.transform(rows), som.assign(rows)
    np.testing.assert_allclose(distances, cdist(som.embed(rows), som.prototypes_), atol=2e-3)
    np.testing.assert_allclose(found.errors, distances.min(axis=1) ** 2, atol=1e-5)
    np.testing.assert_allclose(som.column_errors(rows, found.units).sum(axis=1), found.errors, 1e-5)
    first, second = som.positions_[distances.argsort(axis=1, kind="stable")[:, :2].T]
    quality = som.quality(rows)
    assert quality.mse == pytest.approx(found.errors.mean() / 4)
    assert quality.quantization_error == pytest.approx(distances.min(axis=1).mean(), 1e-5)
    torn = np.mean(np.hypot(*(first - second).T) > 1.01)
    assert quality.topographic_error == pytest.approx(torn, abs=0.005)


def test_unseen_values_are_unknown_and_reported(frame):
    sizes = pd.Categorical.from_codes(frame["group"], ["S", "M", "L"], ordered=True)
    som = GMixSOM().fit(frame.assign(size=sizes), "group")
    rows = frame.head(2).assign(kind=["z", None], size=["XL", "S"])
    assert "size" not in som.hierarchies_
    assert som.assign(rows).unseen == {"kind": ["(missing)", "z"], "size": ["XL"]}
    assert not som.column_errors(rows, [0, 0])["kind"].any()
    with pytest.raises(MixatlasError, match="'signal'"):
        som.predict(rows.drop(columns="signal"))


def test_weights_follow_the_class_and_the_user(frame):
    weights = GMixSOM(guided=True).fit(frame, "group").column_weights_
    assert min(weights["signal"], weights["kind"]) > 2 * max(weights["noise"], weights["colour"])
    som = GMixSOM(scaling="range", weights={"noise": 0, "kind": 3}).fit(frame, "group")
    assert som.column_weights_ == {"signal": 1, "kind": 3, "colour": 1}


def test_copies_of_a_column_share_its_weight(frame, som):
    copied = GMixSOM().fit(frame.assign(again=frame["noise"]), "group")
    assert copied.column_weights_["noise"] < som.column_weights_["noise"]


@pytest.mark.parametrize("trainer", ["batch", "online"])
def test_a_warm_start_keeps_units_and_regions_and_learns_new_values(frame, trainer):
    old_rows, grown = frame.head(810), frame.copy()
    grown.loc[880:, "colour"] = "pink"
    old = GMixSOM(trainer=trainer).fit(old_rows, "group")
    new = GMixSOM(trainer=trainer, random_state=1).fit(grown, "group", start_from=old)
    region = AgglomerativeClustering(5).fit_predict(old.prototypes_)
    np.testing.assert_array_equal(new.positions_, old.positions_)
    assert np.mean(region[old.predict(old_rows)] == region[new.predict(old_rows)]) > 0.9
    assert "pink" in new.hierarchies_["colour"].labels


def test_a_warm_start_survives_a_change_of_columns(frame, som):
    rows = frame.drop(columns=["colour", "noise"]).assign(extra=np.arange(900) % 7)
    assert GMixSOM().fit(rows, "group", start_from=som).quality(rows, "group").entropy < 0.1
    with pytest.raises(MixatlasError, match="no column in common"):
        GMixSOM().fit(rows[["extra"]], start_from=som)


def test_a_row_with_nothing_known_lies_with_the_middle_row(frame):
    known = frame[["signal", "kind"]]
    som = GMixSOM().fit(known)
    middle = {"signal": known["signal"].median(), "kind": known["kind"].mode()[0]}
    rows = pd.DataFrame([{"signal": np.nan, "kind": "new"}, middle])
    found = som.assign(rows)
    assert found.units[0] == found.units[1] == som.transform(rows)[0].argmin()
    assert found.errors[0] == pytest.approx(found.errors[1], abs=0.01)
    assert found.errors[0] > 0
    assert found.unseen == {"kind": ["new"]}


AWKWARD = {
    "constant": lambda f: f.assign(same=1, empty=np.nan),
    "outlier": lambda f: f[["signal", "group"]].assign(signal=[1e12, *f["signal"][1:]]),
    "near 1e12": lambda f: f[["signal", "group"]].assign(signal=f["signal"] + 1e12),
    "one category": lambda f: f[["kind", "group"]],
    "three rows": lambda f: f.drop_duplicates("group"),
}


@pytest.mark.parametrize("trainer", ["batch", "online"])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables_still_separate_the_groups(frame, case, trainer):
    rows = AWKWARD[case](frame)
    assert GMixSOM(trainer=trainer).fit(rows, "group").quality(rows, "group").entropy < 0.1


def test_rare_values_are_pooled_and_constant_columns_noted():
    rows = pd.DataFrame({"id": np.arange(10_000).astype(str), "x": np.arange(10_000), "one": 1})
    som = GMixSOM(max_units=20).fit(rows)
    assert som.columns_ == ["id", "x"]
    assert "'one'" in som.notes_[0]
    assert "9,500 are pooled" in som.notes_[1]
    assert not som.assign(rows).unseen


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({}, [1] * 20, "same value in every row"),
        ({}, [1], "two rows"),
        ({"guided": True}, None, "needs a target"),
        ({"categories": "cofc"}, None, "needs a target"),
        ({"lattice": "round"}, None, "lattice"),
        ({"shape": (200, 200)}, None, "10,000 units"),
        ({"weights": {"signl": 2}}, None, "Did you mean 'signal'"),
    ],
)
def test_bad_input_is_named(frame, options, rows, message):
    with pytest.raises(MixatlasError, match=message):
        GMixSOM(**options).fit(frame if rows is None else frame.iloc[rows])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_conventions(frame):
    check_estimator(GMixSOM(epochs=3))
    X, y = frame.drop(columns="group"), frame["group"]
    assert make_pipeline(GMixSOM(max_units=12), LogisticRegression()).fit(X, y).score(X, y) > 0.95
    assert dict(MapOptions()).items() <= GMixSOM().get_params().items()


def test_held_out_information_by_hand():
    units, codes = np.array([0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, -1])
    assert held_out_information(units, codes, units, codes, 3) == pytest.approx(1 + np.log2(0.75))
    assert held_out_information(units, codes, units + 5, codes, 3) == pytest.approx(0)


@pytest.mark.parametrize("trainer", ["batch", "online"])
@pytest.mark.parametrize("method", ["dcul", "cofc"])
@pytest.mark.parametrize("name", table4.PUBLISHED)
def test_table_4_is_met(data, name, method, trainer):
    frame, options = table4.as_in_the_paper(data, name), {"categories": method, "trainer": trainer}
    seeds = range(1 if name == "adult" else 5)  # Only the short tables vary much with the seed.
    measured = np.mean([table4.measure(frame, name, random_state=s, **options) for s in seeds], 0)
    assert np.less_equal(measured, table4.PUBLISHED[name][method]).all()


def test_a_warm_start_can_keep_the_weights(frame, som):
    new = GMixSOM(guided=True).fit(frame, "group", start_from=som, keep_weights=True)
    assert new.column_weights_ == som.column_weights_
