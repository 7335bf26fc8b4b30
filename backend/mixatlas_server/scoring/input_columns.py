"""Describe the columns that scoring takes, for forms and for programs."""

from fastapi import Response

from mixatlas.data.coding import MISSING_LABEL, POOLED_LABEL
from mixatlas.figures.wall import map_column
from mixatlas.scoring.model import Model
from mixatlas.segments import Explorer
from mixatlas.segments.reasons import cell_texts
from mixatlas_server.explorer.answers import Answer
from mixatlas_server.scoring.schemas import ScoreColumn
from mixatlas_server.web.paging import Page, Paging, Window
from mixatlas_server.web.routes import Router

router = Router(tags=["scoring"])


@router.get("/analyses/{analysis_id}/score/columns", response_model=Page[ScoreColumn])
def list_score_columns(answer: Answer, paging: Paging) -> Response:
    """The columns that a row to score must have, then those that it may have."""
    return answer(lambda explorer: _columns(explorer, paging))


def _columns(explorer: Explorer, window: Window) -> Page[ScoreColumn]:
    model, table = Model.of(explorer), explorer.table
    required, optional = set(model.required), set(model.optional)
    first = table.take(slice(1), required | optional & table.kinds.keys())

    def describe(name: str) -> ScoreColumn:
        labels = dict.fromkeys(map_column(explorer, name).values)
        return ScoreColumn(
            column=name,
            kind=table.kinds[name],
            required=name in required,
            values=[label for label in labels if label not in (MISSING_LABEL, POOLED_LABEL)],
            example=cell_texts(first.frame[name], table.kinds[name])[0],
        )

    return window.cut([*model.required, *(n for n in table.kinds if n in optional)], describe)
