"""Loopback servers that take notices: one for webhooks, and one for mail."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.received.append(notice | {"path": self.path})
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class _Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(
                    email.message_from_bytes(content, policy=email.policy.default)
                )
            self.wfile.write(b"250 fine\r\n")


@contextmanager
def _serving(kind, handler):
    with kind(("127.0.0.1", 0), handler) as server:
        server.received, server.status = [], 200
        server.host = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def webhook_receiver():
    """Its ``received`` lists each notice's JSON with its ``path``. Set ``status`` to refuse."""
    return _serving(ThreadingHTTPServer, _Webhook)


def mail_receiver():
    return _serving(ThreadingTCPServer, _Mail)
