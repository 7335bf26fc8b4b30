"""Tables that have their variables in rows, as studies of genes do."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mixatlas.options.reading import Limits
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.grid import TEXT, Grid, matches
from mixatlas.tables.reader.sheet import Sheet, unnamed
from mixatlas.tables.reading import ColumnRule

_GENE_HEADING = re.compile(r"(?i)gene(?!r)|probe|transcript|ensembl|entrez|id_ref|protein|mirna")
_GENE = r"ENS[A-Z]*[GT]\d+.*|\w+_at|ILMN_\d+|cg\d{8}|[NX][MR]_\d+.*|A_\d\d_P\d+|hsa-.*"
_SYMBOL = r"[A-Z][A-Za-z]+\d[A-Za-z\d-]*"
_PLACE = re.compile(r"(?i)chr\w*|start|end|length|.*(?:entrez|gene).?(?:id|length)|entrez")
"""Annotations that are numbers."""


def offer_transposing(sheet: Sheet, remarks: list[Remark]) -> None:
    """Point out a table that has many genes down its first column, and samples across."""
    height, width = sheet.shape
    if width < 5 or height < max(50, width):
        return
    names = _sample(sheet, slice(1))
    # Gene symbols such as TP53 differ in their letters, whereas row codes such as ROW53 share them.
    stems = {
        re.sub(r"\d.*", "", name) for name in names.filter(matches(names, _SYMBOL)).to_pylist()
    }
    is_genes = _GENE_HEADING.match(sheet.names[0]) or matches(names, _GENE).mean() > 0.5
    if (is_genes or len(stems) > len(names) / 3) and len(names.unique()) > 0.9 * len(names):
        is_sample = _are_samples(sheet)
        if is_sample[-4:].all() or is_sample.mean() > 0.7:
            text = "The rows seem to be genes and the columns samples. A map places rows"
            offers = {"Make each sample a row": {"transpose": True}}
            remarks.append(Remark(text, level="hint", offers=offers))


def without_annotations(sheet: Sheet, remarks: list[Remark]) -> Sheet:
    """Make labels of the columns that describe each row, such as a gene's symbol."""
    is_sample = _are_samples(sheet)
    annotations = np.flatnonzero(~is_sample[1:]) + 1
    if not 0 < len(annotations) < sheet.shape[1] - 1:
        return replace(sheet, labels={})
    grid = sheet.texts()
    columns = [grid.select(columns=[at]).flat().to_pylist() for at in [0, *annotations]]
    labels = {name: ", ".join(filter(None, rest)) for name, *rest in zip(*columns, strict=True)}
    taken = listed([sheet.names[at] for at in annotations])
    remarks.append(Remark(f"What stood under {taken} became labels, and is not a sample"))
    kept = np.setdiff1d(np.arange(sheet.shape[1]), annotations)
    names = [sheet.names[at] for at in kept]
    return replace(sheet, names=names, cells=grid.select(columns=kept), labels=labels)


def transposed(sheet: Sheet, limits: Limits) -> Sheet:
    """Name the columns by the first column, and make the old names the first column."""
    height, width = sheet.shape
    check_shape(width - 1, height + 1, limits)
    names = sheet.texts(slice(1)).flat().to_pylist()
    old_names = [name or unnamed(at) for at, name in enumerate(sheet.names)][1:]
    body = sheet.texts(slice(1, None)).transposed().flat()
    cells = pa.chunked_array([pa.concat_arrays([pa.array(old_names, TEXT), body])])
    rows = np.arange(width - 1)
    grid = Grid(cells, rows, np.arange(height + 1) * len(rows), rows + 2)
    declared = {"Name": ColumnRule(kind="identifier")}
    return replace(sheet, names=["Name", *names], cells=grid, declared=declared, target=None)


def _are_samples(sheet: Sheet) -> np.ndarray:
    """Tell which columns may be samples: those that hold numbers, and few words among them."""
    found = traits.scan(_sample(sheet, slice(None))).traits.reshape(sheet.shape[1], -1)
    n_numbers, n_words = ((found & bits > 0).sum(axis=1) for bits in (traits.NUMBER, traits.WORD))
    return (4 * n_numbers >= n_words) & [not _PLACE.fullmatch(name) for name in sheet.names]


def _sample(sheet: Sheet, columns: slice) -> pa.Array:
    return sheet.texts(columns, sheet.shape[0] // 100 + 1).flat()
