"""Options, defined once for the library, the command line and REST. Quick to import."""
