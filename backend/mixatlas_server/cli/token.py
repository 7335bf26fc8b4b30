def token() -> None:
    """Print a new API token for the first owner."""
    from mixatlas_server.accounts import credentials
    from mixatlas_server.accounts.service import first_owner
    from mixatlas_server.activity.service import record
    from mixatlas_server.database.engine import new_session
    from mixatlas_server.database.migrate import ensure_schema

    ensure_schema()
    with new_session() as db:
        owner = first_owner(db)
        _, secret = credentials.issue(db, owner, "token", None, "Command line")
        record(db, None, f"made an API token for {owner.email} on the command line", owner)
        db.commit()
    print(secret)
