"""Sends a notice to a server that the check starts on this machine's loopback address, and nowhere else."""

import json
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

from installer.trial.claims import expect
from installer.trial.computer import Computer
from installer.trial.readings import PIT

LOOPBACK = "127.0.0.1"


def send_a_notice(computer: Computer) -> None:
    """The project must hold a red alert."""
    messages: list[str] = []

    class Robot(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            messages.append(json.loads(body)["message"])
            self.send_response_only(HTTPStatus.OK)
            self.end_headers()

    command = ("settlement", "notices", computer.project)
    with TCPServer((LOOPBACK, 0), Robot) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        computer.terminal(*command, "--add", "值班", f"json://{LOOPBACK}:{server.server_address[1]}/robot")
        computer.terminal(*command, "--send")
        expect("a notice arrives, and names the pit", [PIT in message for message in messages], [True])
        computer.terminal(*command, "--send")
        expect("it is not sent twice", len(messages), 1)
        computer.terminal(*command, "--remove", "值班")
        server.shutdown()
