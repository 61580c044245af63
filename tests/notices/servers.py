"""A mail server and a chat server on this computer, which are all that the tests of notices talk to."""

import json
import socket
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

HOST = "127.0.0.1"
PASSWORD = "p@ss:w/rd &%"


@pytest.fixture(autouse=True)
def on_this_computer_only(monkeypatch, tmp_path):
    """Keeps the set-up in the test's folder, and any proxy out of the way."""
    monkeypatch.setenv("SETTLEMENT_NOTICES", str(tmp_path / "notices"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(socket, "getfqdn", lambda name="": "localhost")


class Chat(ThreadingHTTPServer):
    """Answers as WeCom and DingTalk do."""

    def __init__(self):
        super().__init__((HOST, 0), _ChatHandler)
        self.posts = []
        self.status = 200
        self.answer = {"errcode": 0}
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.url = f"json://{HOST}:{self.server_port}/hook/s3cret"

    @property
    def texts(self):
        return [f"{body['title']}\n{body['message']}" for _path, body in self.posts]


class _ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.may_answer.wait(30)
        if self.server.status == 200:
            self.server.posts.append((self.path, body))
        answer = json.dumps(self.server.answer).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *words):
        """Silent."""


@pytest.fixture
def chat():
    server = Chat()
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    yield server
    server.may_answer.set()
    server.shutdown()
    server.server_close()
    thread.join()


class Mailbox:
    def __init__(self):
        self.mails = []
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]

    async def handle_DATA(self, server, session, envelope):
        self.mails.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@pytest.fixture
def mailbox():
    def log_in(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

    box = Mailbox()
    controller = Controller(box, HOST, box.port, authenticator=log_in, auth_require_tls=False)
    controller.start()
    yield box
    controller.stop()
