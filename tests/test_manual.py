"""The manual's examples run, and its links lead somewhere."""

import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import mixatlas
from docs import reference
from mixatlas import examples

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
LIBRARY = [path for path in ROOT.glob("backend/mixatlas/**/*.py") if ">>> " in path.read_text()]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = sorted(page for page in PAGES if blocks(page, language))
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def reader(tmp_path, monkeypatch, embedded_server):
    """Be in a folder with the example's file, and have a server to talk to."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("URL", embedded_server.url)
    monkeypatch.setenv("TOKEN", embedded_server.token)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    examples.subscribers().head(1000).to_csv("subscribers.csv", index=False)
    yield
    embedded_server.client.cancel_evaluations()


@pages_with("python")
def test_python_examples_run(page, reader, request, monkeypatch):
    if "SHOP_URL" in page.read_text():
        monkeypatch.setenv("SHOP_URL", request.getfixturevalue("shop_url"))
        monkeypatch.setenv("WEBHOOK_URL", f"http://{request.getfixturevalue('webhook').host}/")
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {})


@pages_with("bash")
def test_shell_examples_run(page, reader):
    script = "\n".join(blocks(page, "bash"))
    if absent := [name for name in ("curl", "jq") if name in script and not shutil.which(name)]:
        pytest.skip(f"{absent[0]} is not installed")
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path", sorted(LIBRARY), ids=lambda path: "/".join(path.parts[-2:]))
def test_docstring_examples_hold(path):
    name = ".".join(path.relative_to(ROOT / "backend").with_suffix("").parts)
    results = doctest.testmod(import_module(name.removesuffix(".__init__")))
    assert results.attempted
    assert not results.failed


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.reference(), "Run python -m docs.reference"


@pytest.mark.parametrize("name", mixatlas.__all__)
def test_a_public_name_has_an_example_and_its_members_a_docstring(name):
    thing = getattr(mixatlas, name)
    assert ">>> " in inspect.getdoc(thing)
    assert not [own for own, member in reference.members(thing) if not inspect.getdoc(member)]


def test_what_the_subpackages_export_has_an_example():
    stubs = ROOT.glob("backend/mixatlas/*/__init__.pyi")
    packages = [import_module(f"mixatlas.{stub.parent.name}") for stub in stubs]
    exported = [getattr(package, name) for package in packages for name in package.__all__]
    ours = [thing for thing in exported if inspect.isclass(thing) or inspect.isfunction(thing)]
    assert ours
    assert not [thing.__name__ for thing in ours if ">>> " not in (thing.__doc__ or "")]


def test_the_library_loads_nothing_of_the_server():
    program = "from mixatlas import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "mixatlas.reports.page" in loaded
    assert not {"mixatlas_server", "celery", "fastapi", "sqlalchemy"}.intersection(loaded)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (page, page.parent / file if file else page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    broken = [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert links
    assert not broken
