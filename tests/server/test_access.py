"""Walk every route in the OpenAPI description, so that a new one cannot be left open."""

import pytest

from tests.server.furnish import SECRET, TABLE

OPEN = {"get_health", "get_api_health", "sign_in", "sign_in_by_link"}
ADMIN_ONLY = {"list_users", "invite_user", "update_user", "reset_user", "get_metrics"}
ADMIN_ONLY |= {"create_connection", "update_connection", "delete_connection"}
ADMIN_ONLY |= {"list_grants", "grant_connection", "revoke_connection"}
GETS_THAT_REACH_OUT = {"list_tables", "list_objects"}
OWNER_ONLY = {"rename_project", "delete_project", "add_member", "change_role", "remove_member"}
POSTS_THAT_ONLY_READ = {"score_rows", "score_rows_by_schedule"}
POSTS_THAT_ONLY_READ |= {"pick_rows", "preview_split", "improve_split"}
ENDS_THE_WALK = {"sign_out"}


class Route:
    """A valid request for one operation, which names the furnished rows wherever it can."""

    def __init__(self, description, path, method, ids):
        self._schemas = description["components"]["schemas"]
        self._ids = ids
        self.names_a_row = False
        operation = description["paths"][path][method]
        self.name, self.method = operation["operationId"], method.upper()
        values = {"path": {}, "query": {}}
        for parameter in operation.get("parameters", []):
            name, schema = parameter["name"], parameter["schema"]
            if parameter.get("required") or name in ids:
                values[parameter["in"]][name] = self._value(name, schema)
        self.path = path.removeprefix("/api/v1").format(**values["path"])
        self.options = {"params": values["query"]}
        content = operation.get("requestBody", {}).get("content", {})
        if "application/json" in content:
            self.options["json"] = self._value("", content["application/json"]["schema"])
        elif content:
            self.options["content"] = TABLE

    def _value(self, name, schema):
        while inner := schema.get("anyOf", schema.get("oneOf", [None]))[0] or self._target(schema):
            schema = inner
        if name == "inputs":
            return {"t": self._value("dataset_id", schema["additionalProperties"])}
        if schema.get("format") == "uuid":
            key = next((key for key in self._ids if key in name), None)
            assert key, f"{self.name} takes {name}: add one to tests/server/furnish.py"
            self.names_a_row = True
            return self._ids[key]
        for choices in ("examples", "enum"):
            if choices in schema:
                return schema[choices][0]
        if schema.get("type") == "object":
            fields, needed = schema.get("properties", {}), {*schema.get("required", []), *self._ids}
            needed.add("query")  # A source needs either this or a path.
            return {key: self._value(key, field) for key, field in fields.items() if key in needed}
        if schema.get("type") == "array":
            return [self._value(name, schema["items"])] * schema.get("minItems", 1)
        plain = {"integer": 1, "number": 1, "boolean": True}
        return plain.get(schema.get("type"), "someone@example.org")

    def _target(self, schema):
        return "$ref" in schema and self._schemas[schema["$ref"].rpartition("/")[2]]

    def send(self, client):
        return client.request(self.method, self.path, **self.options)


@pytest.fixture(scope="module")
def routes(server, furnished):
    description = server.client.get(f"{server.url}/openapi.json").json()
    found = [
        Route(description, path, method, furnished)
        for path, methods in description["paths"].items()
        for method in methods
    ]
    assert {route.name for route in found} > OPEN | ADMIN_ONLY | OWNER_ONLY | POSTS_THAT_ONLY_READ
    return found


def walk(routes, client):
    return [(route, route.send(client)) for route in routes if route.name not in ENDS_THE_WALK]


@pytest.mark.parametrize("token", [None, "mxa_wrong"])
def test_a_stranger_reaches_only_the_open_routes(server, routes, token):
    stranger = server.new_client(token)
    answers = {route.name: route.send(stranger).status_code for route in routes}
    assert {name for name, status in answers.items() if status != 401} <= OPEN


def test_a_member_of_another_project_learns_and_changes_nothing(server, routes, furnished):
    for route, response in walk(routes, server.new_user()):
        assert SECRET not in response.text, route.name
        assert not any(row in response.text for row in furnished.values()), route.name
        if route.name in ADMIN_ONLY:
            assert response.status_code == 403, route.name
        elif route.names_a_row and response.status_code != 404:
            # All that is left is a list, filtered by a row of someone else's.
            assert response.json().get("items") == [], (route.name, response.text)


def test_a_viewer_reads_and_changes_nothing(server, routes, furnished):
    viewer = server.new_user(project_id=furnished["project_id"], role="viewer")
    for route, response in walk(routes, viewer):
        reads = route.method == "GET" or route.name in POSTS_THAT_ONLY_READ
        if route.name in ADMIN_ONLY | GETS_THAT_REACH_OUT:
            assert response.status_code == 403, route.name
        elif reads:
            # A made-up column or unit may be refused, but not the row that holds it.
            assert response.status_code not in (401, 403, 500), (route.name, response.text)
        elif route.names_a_row:
            hidden = route.name == "revoke_token"
            assert response.status_code == (404 if hidden else 403), (route.name, response.text)


def test_an_editor_cannot_manage_the_project(server, routes, furnished):
    editor = server.new_user(project_id=furnished["project_id"], role="editor")
    for route, response in walk([route for route in routes if route.name in OWNER_ONLY], editor):
        assert response.status_code == 403, route.name


def test_an_admin_sees_only_their_own_projects(server, furnished):
    admin = server.new_user(is_admin=True)
    assert admin.get(f"/datasets/{furnished['dataset_id']}").status_code == 404
    assert furnished["project_id"] not in admin.get("/activity?limit=1000").text


def test_a_cookie_alone_cannot_write(colleague):
    del colleague.headers["X-Requested-With"]
    assert colleague.get("/me").status_code == 200
    assert colleague.post("/projects", json={"name": "Forged"}).status_code == 403
