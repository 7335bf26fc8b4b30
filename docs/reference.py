"""Write the library's reference from its docstrings: ``python -m docs.reference``."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import mixatlas

PAGE = Path(__file__).with_suffix(".md")
_INTRODUCTION = """# Library reference

Every public name of `mixatlas`, from its docstring. [The library](library.md) shows how they fit
together. `python -m docs.reference` writes this page, and the tests run its examples.
"""


def _is_ours(thing: Any) -> bool:
    return getattr(thing, "__module__", "").startswith("mixatlas")


def members(owner: Any) -> Iterator[tuple[str, Any]]:
    """Yield a module's public functions, or the methods and properties that we gave a class."""
    if inspect.ismodule(owner):
        for name in getattr(owner, "__all__", vars(owner)):
            if name[0] != "_" and inspect.isfunction(it := getattr(owner, name)) and _is_ours(it):
                yield name, it
    elif inspect.isclass(owner):
        names = {name for base in owner.__mro__ if _is_ours(base) for name in vars(base)}
        for name in sorted(name for name in names if name[0] != "_"):
            it = getattr(owner, name, None)
            if isinstance(it, property | cached_property) or (callable(it) and _is_ours(it)):
                yield name, it


def _call(name: str, thing: Any) -> str:
    if not inspect.isroutine(thing) or isinstance(thing, cached_property):
        return name
    parameters = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return name + re.sub(r"=<.*?>", "=…", str(inspect.Signature(bare)))


def _markdown(thing: Any) -> str:
    """Turn a docstring in NumPy's style into Markdown."""
    text = re.sub(r":\w+:`", "`", inspect.getdoc(thing) or "").replace("``", "`")
    opening, *sections = re.split(r"(?m)^(\w[\w ]*)\n-{4,}\n", text)
    parts = [opening.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            parts.append(f"```pycon\n{body.strip()}\n```")
        elif terms := re.findall(r"(?m)^(\S.*)\n((?:    .*\n?)+)", body):
            lines = (f"- `{term}`: {' '.join(meaning.split())}" for term, meaning in terms)
            parts.append(f"{title}:\n\n" + "\n".join(lines))
        else:
            parts.append(textwrap.dedent(body).strip())
    return "\n\n".join(parts)


def _summary(thing: Any) -> str:
    return " ".join(_markdown(thing).partition("\n\n")[0].split())


def reference() -> str:
    """Return the page."""
    parts = [_INTRODUCTION]
    for name in sorted(mixatlas.__all__, key=str.casefold):
        thing = getattr(mixatlas, name)
        parts.append(f"## `{name}`\n")
        if inspect.isfunction(thing):
            parts.append(f"`{_call(name, thing)}`\n")
        parts.append(f"{_markdown(thing)}\n")
        rows = [f"| `{_call(own, it)}` | {_summary(it)} |" for own, it in members(thing)]
        if rows:
            parts.append("\n".join(["| Member | Does |", "|---|---|", *rows, ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference())
