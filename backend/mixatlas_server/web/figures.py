"""Plotly figures in responses."""

import json
from typing import Annotated, Any

from pydantic import PlainSerializer, WithJsonSchema

_SCHEMA = {
    "description": "A Plotly figure.",
    "type": "object",
    "properties": {"data": {"type": "array", "items": {}}, "layout": {}},
    "required": ["data", "layout"],
}

Figure = Annotated[
    Any, PlainSerializer(lambda figure: json.loads(figure.to_json())), WithJsonSchema(_SCHEMA)
]
"""Holds a ``plotly.graph_objects.Figure``, and is sent as its JSON."""
