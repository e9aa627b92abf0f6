"""Another MCP server for Easy WMS, with the earlier one's faults. It finds its tenant in WMS_ADDRESS."""

import base64
import json
import os
import sys
import urllib.parse
import urllib.request

LISTED = [
    "get_entity_metadata",
    "list_log_files",
    "search_workflows",
    "get_ad_elements",
    "get_system_parameters",
    "execute_command",
    "get_entity_schema",
]


def post(path, body, headers):
    request = urllib.request.Request(os.environ["WMS_ADDRESS"] + path, body and body.encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def ask(path, body=None):
    env = {
        name: os.environ[f"WMSDIAG_{name.upper()}"]
        for name in ("username", "password", "tenant", "client_id", "client_secret")
    }
    form = {
        "grant_type": "password",
        "tenant_code": env["tenant"],
        "username": env["username"],
        "password": env["password"],
    }
    basic = base64.b64encode(f"{env['client_id']}:{env['client_secret']}".encode()).decode()
    token = post("/EasySts/oauth/token", urllib.parse.urlencode(form), {"Authorization": f"Basic {basic}"})
    return post(
        path,
        body and json.dumps(body),
        {"Authorization": f"Bearer {token['access_token']}", "Content-Type": "application/json"},
    )


def workflows():
    return ask("/AD/api/Workflow/GetByApplication", ["EasyWMS", os.environ["WMSDIAG_TENANT"], 50, 0])["entities"]


def answer(name):
    match name:
        case "get_entity_metadata":
            return {"entities": ask("/ApplicationService/api/Metadata/Entities?applicationName=EasyWMS")}
        case "search_workflows":
            return {
                "count": 50,
                "workflows": [{key: each[key] for key in ("Id", "Name") if key in each} for each in workflows()],
            }
        case "get_ad_elements":
            return {"count": 50, "elements": workflows()[:10]}
        case "get_system_parameters":
            return ask(
                "/ApplicationService/api/QueryExecute",
                {"Application": "EasyWMS", "QueryType": 0, "Expression": "Context.Parameters"},
            )
        case "execute_command":
            return ask("/ApplicationService/api/CommandExecute", [{"Id": "1", "Name": "Any", "Properties": {}}])
        case "get_entity_schema":
            raise ValueError("Request failed with status code 500")
    raise ValueError(f"Unknown tool: {name}")


def respond(method, params):
    if method == "initialize":
        return {
            "result": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "faulty", "version": "1"},
            }
        }
    if method == "tools/list":
        return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in LISTED]}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "Method not found"}}
    try:
        text = json.dumps(answer(params["name"]))
        # As the Python SDK sends the text that a tool returns.
        return {"result": {"content": [{"type": "text", "text": text}], "structuredContent": {"result": text}}}
    except (ValueError, OSError) as error:
        return {"result": {"content": [{"type": "text", "text": str(error)}], "isError": True}}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            print(
                json.dumps(
                    {"jsonrpc": "2.0", "id": message["id"], **respond(message["method"], message.get("params"))}
                ),
                flush=True,
            )
