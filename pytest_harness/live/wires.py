"""The four model APIs: how each reads a request, and streams one reply."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

from .script import Call, Say, strings

Json = Mapping[str, Any]


class Wire(Protocol):
    #: How the path of a request for the model's next move ends.
    endpoint: str

    def tools(self, body: Json) -> Iterable[str]: ...
    def prompts(self, body: Json) -> Iterable[str]: ...
    def results(self, body: Json) -> Iterable[tuple[str, str]]: ...
    def reply(self, move: Say | Call, id: str) -> Iterable[str]: ...


class Messages:
    endpoint = "/messages"

    def tools(self, body: Json) -> Iterable[str]:
        return (tool["name"] for tool in body.get("tools", ()))

    def prompts(self, body: Json) -> Iterable[str]:
        return _user_texts(body["messages"], "content")

    def results(self, body: Json) -> Iterator[tuple[str, str]]:
        for message in body["messages"]:
            for block in message["content"]:
                if isinstance(block, dict) and block["type"] == "tool_result":
                    yield block["tool_use_id"], _text(block.get("content"))

    def reply(self, move: Say | Call, id: str) -> Iterator[str]:
        block: Json
        if isinstance(move, Say):
            block, stop = {"type": "text", "text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": move.text}
        else:
            block, stop = {"type": "tool_use", "id": id, "name": move.tool, "input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "scripted"}
        yield _event("message_start", message={**message, "content": [], "usage": usage})
        yield _event("content_block_start", index=0, content_block=block)
        yield _event("content_block_delta", index=0, delta=delta)
        yield _event("content_block_stop", index=0)
        yield _event("message_delta", delta={"stop_reason": stop}, usage=usage)
        yield _event("message_stop")


class Responses:
    endpoint = "/responses"

    def tools(self, body: Json) -> Iterator[str]:
        additional = (item for item in body["input"] if item.get("type") == "additional_tools")
        for holder in (body, *additional):
            for tool in holder.get("tools") or ():
                if tool["type"] == "namespace":
                    yield from (f"{tool['name']}.{member['name']}" for member in tool["tools"])
                else:
                    yield tool.get("name", tool["type"])

    def prompts(self, body: Json) -> Iterable[str]:
        return _user_texts(body["input"], "content")

    def results(self, body: Json) -> Iterator[tuple[str, str]]:
        for item in body["input"]:
            if item.get("type", "").endswith("_call_output"):
                yield item["call_id"], _text(item["output"])

    def reply(self, move: Say | Call, id: str) -> Iterator[str]:
        item: dict[str, Any]
        if isinstance(move, Say):
            content = [{"type": "output_text", "text": move.text}]
            item = {"type": "message", "role": "assistant", "id": f"msg_{id}", "content": content}
        else:
            namespace, _, name = move.tool.rpartition(".")
            item = {"call_id": id, "name": name} | ({"namespace": namespace} if namespace else {})
            if isinstance(move.arguments, str):
                item |= {"type": "custom_tool_call", "input": move.arguments}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(move.arguments)}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        yield _event("response.created", response={"id": f"resp_{id}"})
        yield _event("response.output_item.done", item=item)
        yield _event("response.completed", response={"id": f"resp_{id}", "usage": usage})


class ChatCompletions:
    endpoint = "/chat/completions"

    def tools(self, body: Json) -> Iterable[str]:
        return (tool[tool["type"]]["name"] for tool in body.get("tools", ()))

    def prompts(self, body: Json) -> Iterable[str]:
        return _user_texts(body["messages"], "content")

    def results(self, body: Json) -> Iterator[tuple[str, str]]:
        for message in body["messages"]:
            if message["role"] == "tool":
                yield message["tool_call_id"], _text(message["content"])

    def reply(self, move: Say | Call, id: str) -> Iterator[str]:
        delta: Json
        if isinstance(move, Say):
            delta, stop = {"content": move.text}, "stop"
        else:
            if isinstance(move.arguments, str):
                kind, given = "custom", {"input": move.arguments}
            else:
                kind, given = "function", {"arguments": json.dumps(move.arguments)}
            call = {"index": 0, "id": id, "type": kind, kind: {"name": move.tool, **given}}
            delta, stop = {"tool_calls": [call]}, "tool_calls"
        chunk = {"id": f"chat_{id}", "object": "chat.completion.chunk", "model": "scripted"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        yield _data(**chunk, choices=[{"index": 0, "delta": {"role": "assistant", **delta}}])
        yield _data(
            **chunk, choices=[{"index": 0, "delta": {}, "finish_reason": stop}], usage=usage
        )
        yield "data: [DONE]\n\n"


class Gemini:
    endpoint = ":streamGenerateContent"

    def tools(self, body: Json) -> Iterator[str]:
        for group in body.get("tools", ()):
            yield from (tool["name"] for tool in group.get("functionDeclarations", ()))

    def prompts(self, body: Json) -> Iterable[str]:
        return _user_texts(body["contents"], "parts")

    def results(self, body: Json) -> Iterator[tuple[str, str]]:
        for content in body["contents"]:
            for part in content["parts"]:
                if result := part.get("functionResponse"):
                    # The CLI puts the tool's name before the id that the model chose.
                    id = result["id"].removeprefix(f"{result['name']}__")
                    yield id, "\n".join(strings(result["response"]))

    def reply(self, move: Say | Call, id: str) -> Iterator[str]:
        part: Json
        if isinstance(move, Say):
            part = {"text": move.text}
        else:
            part = {"functionCall": {"id": id, "name": move.tool, "args": move.arguments}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        yield _data(candidates=[candidate], usageMetadata=usage)


WIRES: Mapping[str, Wire] = {
    "messages": Messages(),
    "responses": Responses(),
    "chat": ChatCompletions(),
    "gemini": Gemini(),
}


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content or () if "text" in block)


def _user_texts(messages: Iterable[Json], key: str) -> Iterable[str]:
    return filter(None, (_text(each[key]) for each in messages if each.get("role") == "user"))


def _data(**fields: object) -> str:
    return f"data: {json.dumps(fields)}\n\n"


def _event(kind: str, **fields: object) -> str:
    return f"event: {kind}\n{_data(type=kind, **fields)}"
