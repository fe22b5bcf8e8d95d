"""A model on loopback that follows a script, in the protocols of Anthropic, OpenAI and Google."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # The tools to call, one for each request, as (name, arguments). Then it says "Done."
        self.script = []
        # All the text of each request that offered tools.
        self.sent = []
        # It is also the clients' proxy, which lets nothing through.
        self.refused = []


@contextmanager
def scripted_model():
    with ScriptedModel() as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.refused.append(self.path)
        self.send_error(403)

    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speak = next((way for end, way in _WAYS.items() if end in self.path), None)
        if speak is None or not self.path.startswith("/"):
            return self.send_error(404)
        model, call = self.server, None
        if asked.pop("tools", None):
            model.sent.append("\n".join(_texts(asked)))
            call = model.script.pop(0) if model.script else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in speak(call, f"call_{len(model.sent)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *arguments):
        pass


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _anthropic(call, id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "scripted"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(call, id):
    content = [{"type": "output_text", "text": "Done."}]
    item = {"type": "message", "role": "assistant", "content": content}
    if call:
        name, arguments = call[0], json.dumps(call[1])
        item = {"type": "function_call", "call_id": id, "name": name, "arguments": arguments}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id}},
    ]


def _google(call, id):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


_WAYS = {"/messages?": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}
