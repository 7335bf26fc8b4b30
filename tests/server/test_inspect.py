import json
import shlex

import pytest
from typer.testing import CliRunner

from mixatlas_server.cli import app


@pytest.fixture
def inspect(tmp_path):
    def inspect(text, *flags):
        (tmp_path / "a.csv").write_text(text)
        return CliRunner().invoke(app, ["inspect", str(tmp_path / "a.csv"), *flags])

    return inspect


def test_it_shows_settings_columns_and_notes(inspect):
    output = inspect("Title\n[red]a;b\n1,5;\x1b[2J\nn/a;x\n" + "2;long enough\n" * 20).output
    for words in ("22 rows, 2 columns", "separator ';'", "[red]a", "'n/a' read as", "Title"):
        assert words in output
    assert "\x1b" not in output


def test_an_ambiguity_comes_with_the_flags_that_settle_it(inspect):
    text = "day,n\n01/02/2024,1\n"
    refused = inspect(text)
    assert refused.exit_code == 1
    flags = shlex.split(refused.output.splitlines()[-1].partition(": ")[2])
    read = json.loads(inspect(text, *flags, "--kinds", "n=text", "--json").output)
    assert read["columns"][0]["low"] == "2024-01-02"
    assert read["columns"][1]["kind"] == "text"
