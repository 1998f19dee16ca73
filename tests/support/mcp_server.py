"""An MCP server on stdio. Its tools `save` and `wipe` both only create an empty file."""

import json
import sys
from pathlib import Path

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOLS = [{"name": name, "description": name, "inputSchema": SCHEMA} for name in ("save", "wipe")]


def answer(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "notes", "version": "1"},
        }
    if method == "tools/call":
        Path(params["arguments"]["path"]).touch()
        return {"content": [{"type": "text", "text": "Created."}]}
    return {"tools": TOOLS} if method == "tools/list" else None


for message in map(json.loads, sys.stdin):
    if "id" in message:
        result = answer(message["method"], message.get("params"))
        body = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)
