"""A long table is learned from a sample, and then every row is placed and counted."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from mixatlas import Explorer, Model, analyze, examples
from mixatlas._core.archive import opened, write_archive
from mixatlas.analysis import Analysis
from mixatlas.analysis.evaluation import evaluate
from mixatlas.analysis.sampling import TrainingRows
from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.insights.rows import listed_page, row_page, rows_of
from mixatlas.mining import Workspace
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.segments import Digest, survival_of
from mixatlas.segments.bins import bin_of
from mixatlas.segments.census import Census
from mixatlas.segments.claims import claim_of
from mixatlas.segments.events import survival_columns
from mixatlas.segments.outcomes import Outcomes
from mixatlas.segments.ranks import RankScale
from mixatlas.tables import Table
from mixatlas.tables.table_file import TableFile
from tests.long_tables import stored

COLUMNS = ["plan", "channel", "monthly fee", "support tickets", "age", "use"]
OPTIONS = {"columns": COLUMNS, "sample_size": 900, "shape": (3, 4)}


def subscribers():
    """With a category, a gap and a wild number that only one row each has."""
    frame = examples.subscribers().head(3000)
    frame["use"] = pd.cut(frame["hours a week"], [-1, 3, 10, 25, np.inf], labels=[*"DCBA"])
    frame["weight"] = np.random.default_rng(1).choice([0, 0.5, 1, 4], len(frame))
    outside = np.setdiff1d(np.arange(len(frame)), sample_of(Table.from_frame(frame)))
    frame.loc[outside[5], "region"], frame.loc[outside[6], "region"] = "Abroad", None
    frame.loc[outside[7], "hours a week"] = 1e6
    table = Table.from_frame(frame.astype(dict.fromkeys(["plan", "channel", "region"], "category")))
    table.kinds["subscriber id"] = "identifier"
    return table


def sample_of(table):
    return TrainingRows.of(table, AnalysisOptions(**OPTIONS)).positions


def explore(table, **options):
    return Explorer(analyze(table, **OPTIONS | options), table)


def saved(part):
    part.save(file := io.BytesIO())
    return file


@pytest.fixture(scope="module")
def table():
    return subscribers()


@pytest.fixture(scope="module")
def by_class(table):
    return explore(table, target="left")


@pytest.fixture(scope="module")
def by_number(table):
    return explore(table, target="months subscribed", row_weights="weight")


@pytest.fixture(scope="module")
def by_groups(table):
    return explore(table)


@pytest.fixture(params=["by_class", "by_number", "by_groups"])
def explorer(request):
    return request.getfixturevalue(request.param)


def answers(explorer):
    pages = [
        row_page(explorer, rows_of(explorer), order, 2000, 5) for order in ("typical", "unusual")
    ]
    return [
        explorer.recut(4).segments(),
        explorer.crosstab().to_csv(),
        explorer.outcomes and explorer.pockets(),
        explorer.analysis.notes,
        survival_of(explorer, "hours a week", "left"),
        rows_of(explorer, search="s-0010").tolist(),
        [each.tolist() for each in explorer.placed()],
        pages,
    ]


def test_streaming_storing_and_sharing_out_change_nothing(explorer, table, tiny_batches):
    def through_files(state):
        write_archive(file := io.BytesIO(), "digest", state)
        with opened(file, "digest") as read:
            return read

    def backwards_elsewhere(census, rows, ranges):
        assert len(ranges) == 4
        copy = Census.from_state(through_files(census.to_state()))
        return reversed([through_files(copy(rows, *each)) for each in reversed(ranges)])

    twin = stored(table)
    analysis = Analysis.load(saved(analyze(twin, explorer.analysis.options)))
    digest = Digest.load(saved(Digest.of(analysis, twin, spread=backwards_elsewhere)))
    assert np.array_equal(digest.tallies.sums, explorer.digest.tallies.sums)
    assert answers(Explorer(analysis, twin, digest=digest)) == answers(explorer)


def test_every_row_is_placed_and_counted(explorer, table):
    analysis, frame, placed = explorer.analysis, table.frame, explorer.placed()
    assert 800 < len(analysis.units) == explorer.sample.n_rows < 1000
    assert np.array_equal(placed.units, explorer.som.predict(table))
    assert np.array_equal(placed.misfits, analysis.judge.assess(frame).misfits)
    assert np.array_equal(explorer.hits, np.bincount(placed.units, minlength=12))
    scattered = np.array([2999, 3, 1500, 3, 899, 900])
    assert np.array_equal(explorer.placed(scattered).misfits, placed.misfits[scattered])

    weights = np.ones(3000) if analysis.weights is None else frame["weight"].to_numpy()
    segments = np.array(explorer.segmentation.units)[placed.units]
    crosstab = explorer.crosstab()
    for line in crosstab[crosstab.column.isin(["age", "region", "use"])].itertuples():
        cells = frame[line.column]
        own = (segments == line.segment) & cells.notna().to_numpy() & (weights > 0)
        values = cells[own] if pd.isna(line.value) else cells[own] == line.value
        assert line.base == own.sum()
        assert line.estimate == pytest.approx(np.average(values, weights=weights[own]))
    assert any("random sample of" in note for note in analysis.notes)


def test_what_the_sample_lacks_is_tallied_too(by_class, table):
    tallies = by_class.digest.tallies
    bins = tallies.bins(tallies.position("region"))
    counted = dict(zip(tallies.labels[bins], tallies.counts[bins].sum(axis=1), strict=True))
    assert counted == {**table.frame["region"].value_counts(), "(missing)": 1}
    assert tallies.extremes.sums.tolist() == [1e6]
    fees = tallies.measure(tallies.position("monthly fee"))
    assert tallies.spreads[fees] == pytest.approx(table.frame["monthly fee"].std(ddof=0))


@pytest.mark.parametrize("name", ["by_class", "by_number"])
def test_claims_rest_on_rows_that_shaped_nothing(request, table, name):
    explorer = request.getfixturevalue(name)
    analysis, placed = explorer.analysis, explorer.placed()
    assert np.array_equal(placed.held_out[analysis.positions], analysis.unbiased)
    assert placed.held_out.mean() == pytest.approx(0.3, abs=0.03)

    weights = None if analysis.weights is None else table.frame["weight"].to_numpy()
    target = analysis.target.of_rows(table.frame, weights)
    assert np.array_equal(target.codes[analysis.positions], analysis.target.codes)
    ranks = None
    if target.numbers is not None:
        ranks = RankScale.of(analysis.target.numbers, analysis.weights)[0].scores(target.numbers)
        assert np.corrcoef(ranks, rankdata(target.numbers))[0, 1] > 0.995
    at_once = Outcomes.of(target, placed.held_out, placed.units, 12, 1, ranks).centred()
    assert ranks is None or at_once.moments[:, 2].sum() == pytest.approx(0, abs=1e-6)
    for segment in explorer.segments():
        units, claim = explorer.segmentation.mask(segment.id), segment.target
        expected = claim_of(at_once, units, len(explorer.segmentation.segments))
        assert claim.sentence == expected.sentence
        assert claim.headline.high == pytest.approx(expected.headline.high)
        assert claim.headline.p_value == pytest.approx(expected.headline.p_value)
        assert claim.recount.rows == (units[placed.units] & target.counted).sum()
    assert evaluate(analysis, table).scores.beats_chance


def test_rows_of_a_subject_outside_the_sample_are_not_held_out():
    rng = np.random.default_rng(0)
    customers = pd.DataFrame(rng.normal(size=(300, 3)), columns=[*"abc"])
    customers["y"], customers["customer"] = rng.choice(["no", "yes"], 300), range(300)
    frame = customers.take(rng.integers(300, size=3000)).reset_index(drop=True)
    explorer = explore(frame, target="y", columns=[*"abc"])
    held_out = explorer.placed().held_out
    assert np.array_equal(
        np.flatnonzero(held_out), explorer.analysis.positions[explorer.analysis.unbiased]
    )
    assert {claim.headline.verdict for claim in explorer.claims()} == {"unclear"}


def test_a_class_too_rare_for_the_sample_is_learned_at_its_true_rate():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60_000, 2)), columns=[*"ab"])
    frame["y"] = np.where((frame["a"] > 2.4) & (rng.random(60_000) < 0.25), "fraud", "fine")
    explorer = explore(frame, target="y", columns=[*"ab"], sample_size=5000)
    is_fraud = (frame["y"] == "fraud").to_numpy()
    assert is_fraud[explorer.analysis.positions].sum() < 20
    shares = explorer.analysis.scorer.score(frame).shares[:, 1]
    assert shares[is_fraud].mean() > 20 * shares.mean()
    assert shares.mean() == pytest.approx(is_fraud.mean(), rel=0.4)
    assert explorer.outcomes.overall[1] == pytest.approx(is_fraud.mean(), rel=0.3)
    assert explorer.totals.labelled.counts[:, 1].sum() == is_fraud.sum()


@pytest.mark.parametrize("order", ["table", "typical", "unusual"])
def test_the_shortlist_gives_the_page_of_a_full_search_or_none(by_class, order):
    masks = [None, by_class.segmentation.mask(1), np.arange(12) == 3, np.zeros(12, bool)]
    for units in masks:
        for pocket in (None, 1):
            rows = rows_of(by_class, units, pocket=pocket)
            for offset in (0, 4, 40, 1500, 4000):
                window = order, offset, 4
                page = listed_page(by_class, units, pocket, *window, explained=False)
                assert page or offset
                assert page in (None, row_page(by_class, rows, *window, explained=False))
    assert listed_page(by_class, None, None, order, 2900) is None


def test_the_shortlist_settles_pages_of_rows_that_are_all_alike():
    codes = np.random.default_rng(0).integers(2, size=(3000, 3))
    frame = pd.DataFrame(np.array(["no", "yes"])[codes], columns=[*"abc"])
    explorer = explore(frame, columns=[*"abc"], guided=False)
    for order in ("typical", "unusual"):
        for offset in range(0, 600, 60):
            window = order, offset, 4
            page = listed_page(explorer, None, None, *window, explained=False)
            assert page or offset
            assert page in (None, row_page(explorer, rows_of(explorer), *window, explained=False))


def test_first_pages_and_recuts_read_nothing_of_the_table(by_class, table):
    unreadable = Table(table.frame[:0], table.kinds)
    explorer = Explorer(by_class.analysis, unreadable, digest=by_class.digest)
    page = listed_page(explorer, order="unusual", limit=50)
    assert [row.number - 1 for row in page.items] == np.argsort(
        -by_class.placed().misfits, kind="stable"
    )[:50].tolist()
    assert page.items[0].reasons
    assert explorer.recut(5).segments() == by_class.recut(5).segments()


@pytest.mark.parametrize("target", ["left", None])
def test_a_map_of_all_rows_reads_only_the_columns_that_it_needs(
    table, target, tiny_batches, monkeypatch
):
    """Its digest has no ranks here, as when 0.2.0 stored it."""
    whole = explore(table, target=target, sample_size=None)
    old = Explorer(whole.analysis, stored(table), digest=replace(whole.digest, ranks=None))
    widths, read = [], TableFile.read

    def watched(file, rows, names):
        widths.append(len(names))
        return read(file, rows, names)

    monkeypatch.setattr(TableFile, "read", watched)
    monkeypatch.setattr("mixatlas.segments.ranks._CELLS_AT_ONCE", 2 * table.n_rows)
    questions = [
        lambda explorer: explorer.recut(5).segments(),
        lambda explorer: survival_of(explorer, "months subscribed", "left"),
        survival_columns,
    ]
    if target:
        tree = Workspace(whole).finish(Workspace(whole).start(), 1)
        questions += [
            lambda explorer: explorer.about("No").pockets(),
            lambda explorer: Workspace(explorer).summarise(tree),
            lambda explorer: Model.of(explorer, tree).tree_shares,
        ]
    for ask in questions:
        assert ask(old) == ask(whole)
    assert max(widths) < len(table.kinds)


def test_a_pocket_has_exactly_the_rows_that_meet_its_rule(by_class, table):
    for explorer, is_exact in ((by_class, True), (by_class.about("No"), False)):
        assert explorer.pockets()
        assert ("estimated" in explorer.found_pockets.listed.sentence) != is_exact
        for pocket in explorer.pockets():
            meets = np.all([each.passes(table) for each in pocket.rule.conditions], axis=0)
            assert np.array_equal(rows_of(explorer, pocket=pocket.number), np.flatnonzero(meets))
            assert pocket.rows == pytest.approx(meets.sum(), rel=0 if is_exact else 0.25)


def test_bad_input_outside_the_sample_is_refused(by_class, table):
    frame = table.frame.copy()
    row = np.setdiff1d(np.arange(3000), by_class.analysis.positions)[-1]
    frame.loc[row, "weight"] = -1
    with pytest.raises(ColumnError, match=f"in 1 row, first in row {row + 1:,} with -1"):
        explore(Table(frame, table.kinds), row_weights="weight")
    with pytest.raises(MixatlasError, match="not in the same order"):
        Digest.of(by_class.analysis, table.take(np.arange(3000)[::-1]))


@pytest.mark.parametrize("n_edges", [0, 1, 2, 7, 8, 256])
def test_bins_are_those_of_a_plain_count(n_edges):
    rng = np.random.default_rng(n_edges)
    edges = np.sort(rng.integers(-50, 50, n_edges)).astype(float)
    numbers = np.r_[rng.integers(-60, 60, 2500) / 1, rng.normal(0, 30, 50), np.nan, np.inf, -np.inf]
    assert bin_of(numbers, edges).tolist() == (numbers[:, None] >= edges).sum(axis=1).tolist()


def test_a_rare_code_is_not_unusual_for_being_outside_the_sample():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(4000, 2)), columns=[*"ab"])
    frame["code"] = pd.Categorical([f"c{code}" for code in rng.integers(1500, size=4000)])
    table = Table.from_frame(frame)
    analysis = analyze(table, columns=[*frame], guided=False, sample_size=1500, shape=(3, 4))
    assert frame["code"].take(analysis.positions).nunique() < 0.8 * frame["code"].nunique()
    assert not analysis.som.assign(table).unseen
    assert not analysis.judge.assess(frame).unseen


def test_a_stored_table_is_sampled_only_past_the_limit(table, tiny_batches, monkeypatch):
    monkeypatch.setattr("mixatlas.analysis.sampling._SAMPLE_ROWS", 500)
    options = AnalysisOptions()
    assert TrainingRows.of(stored(table), options).table.frame.equals(table.frame)
    monkeypatch.setattr("mixatlas.analysis.sampling.MOST_WHOLE_ROWS", 2999)
    assert TrainingRows.of(table, options).table is table
    assert 450 < TrainingRows.of(stored(table), options).table.n_rows < 550
