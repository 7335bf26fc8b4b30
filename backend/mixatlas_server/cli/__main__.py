from mixatlas_server.cli import app

app(prog_name="mixatlas")
