def migrate() -> None:
    """Create the database's tables, or bring them up to this release."""
    from mixatlas_server.database.migrate import upgrade_schema
    from mixatlas_server.jobs.broker import reset_embedded_broker

    upgrade_schema()
    reset_embedded_broker()
    print("The database is up to date.")
