"""The product, installed outside the checkout and without Node."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.live import Server

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_wheel(source, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--quiet", source, cwd=folder)
    return next(folder.glob("mixatlas-*.whl"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(ROOT, tmp_path_factory.mktemp("wheel"))


def test_the_wheel_serves_the_main_job(wheel, tmp_path):
    venv.create(tmp_path / "venv")
    python, mixatlas = tmp_path / "venv/bin/python", tmp_path / "venv/bin/mixatlas"
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel, cwd=tmp_path
    )
    # Borrow the dependencies. A path line does not bring the checkout's editable install along.
    packages = next(tmp_path.glob("venv/lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    location = run(python, "-c", "import mixatlas; print(mixatlas.__file__)", cwd=tmp_path)
    assert Path(location.strip()).is_relative_to(packages)

    with Server(tmp_path, command=[str(mixatlas)]) as server:
        client = server.client
        dataset = client.finish("/datasets/examples/drink")
        analysis = client.finish("/analyses", json={"dataset_id": dataset, "target": "Class"})
        assert "Drink" in client.get(f"/analyses/{analysis}/report.html").text
        assert "/assets/app.js" in client.get(f"{server.url}/analyses/{analysis}").text
        for path in ("/assets/app.js", "/assets/plotly-cartesian.min.js"):
            assert "javascript" in client.get(server.url + path).headers["content-type"]


def test_a_git_url_brings_the_web_app_and_the_migrations(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    names = zipfile.ZipFile(build_wheel(f"git+{ROOT.as_uri()}", tmp_path)).namelist()
    tree = run(
        "git", "ls-tree", "-r", "--name-only", "HEAD", "migrations", "frontend/dist", cwd=ROOT
    )
    assert {f"mixatlas_server/bundled/{name}" for name in tree.split()} < set(names)
    assert "mixatlas_server/bundled/frontend/dist/assets/app.js" in names
