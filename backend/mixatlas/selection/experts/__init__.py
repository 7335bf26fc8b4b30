"""The experts. Each is a module that defines ``EXPERT``, listed in ``ExpertName``."""

from importlib import import_module

from mixatlas.selection.experts.base import Expert


def expert_named(name: str) -> type[Expert]:
    """Return the class of the expert that an option such as "knn" names."""
    return import_module(f"{__name__}.{name}").EXPERT
