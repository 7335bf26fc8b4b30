"""Generated requests, valid and not, against every route: no 500, and no breach of the schema."""

import os
import subprocess
import sys

from tests.server.furnish import furnish

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]


def test_schemathesis_finds_nothing(team_server, tmp_path):
    """Postgres is the stricter database. Set MIXATLAS_FUZZ_EXAMPLES for a longer search."""
    server = team_server
    admin = server.new_user(is_admin=True)
    token = admin.ok("POST", "/tokens", json={"name": "Fuzzing"})["token"]
    ids = furnish(server, admin)
    # Real ids take requests past the 404. The user is a throwaway, and so are those that it sees.
    pinned = "".join(f'"path.{name}" = "{value}"\n' for name, value in ids.items())
    pinned += f'"body.dataset_id" = "{ids["dataset_id"]}"\n'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{pinned}")
    examples = os.environ.get("MIXATLAS_FUZZ_EXAMPLES")
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {token}", "--checks", ",".join(CHECKS)),
        *("--phases", "coverage,fuzzing" if examples else "fuzzing"),
        *("--generation-deterministic", "--no-shrink", "--warnings", "off"),
        # A made-up URL could name a real host.
        *("--exclude-operation-id-regex", "^(create|update)_connection$"),
        *("--max-examples", examples or "10"),
        *("--request-timeout", "120", "--suppress-health-check", "all"),
    ]
    for deletes in ("--exclude-method", "--include-method"):  # Deleting comes last.
        done = subprocess.run(
            [*command, deletes, "DELETE"], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
