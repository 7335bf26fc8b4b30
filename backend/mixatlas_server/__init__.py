"""The web service and the command line."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """Find a folder that lies at the top of a checkout, and inside this package in a wheel."""
    package = Path(__file__).parent
    in_wheel = package / "bundled"
    return (in_wheel if in_wheel.is_dir() else package.parents[1]) / folder
