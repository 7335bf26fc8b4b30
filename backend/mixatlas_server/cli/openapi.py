import json


def openapi() -> None:
    """Print the API's OpenAPI description."""
    from mixatlas_server.web.app import create_app

    print(json.dumps(create_app().openapi(), indent=2))
