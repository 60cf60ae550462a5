"""Serves the model and its gradients over UM-Bridge 1.0. usage: server.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from model import simulate

FACTS = {
    "/Info": {"protocolVersion": 1.0, "models": ["oscillator"]},
    "/ModelInfo": {"support": {"Evaluate": True, "Gradient": True}},
    "/InputSizes": {"inputSizes": [2]},
    "/OutputSizes": {"outputSizes": [2]},
}


def gradient(damping: float, drive: float, by_amplitude: float, by_lag: float) -> list[float]:
    """Return the gradient of by_amplitude * amplitude + by_lag * lag."""
    z = complex(1 - drive**2, 2 * damping * drive)  # amplitude = 1/|z| and lag = arg z
    slopes = 2j * drive / z, (2j * damping - 2 * drive) / z  # of log z
    return [by_lag * slope.imag - by_amplitude * slope.real / abs(z) for slope in slopes]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply(FACTS[self.path])

    def do_POST(self) -> None:
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/Evaluate":
            self.reply({"output": [list(simulate(*question["input"][0]).values())]})
        elif self.path == "/Gradient":
            self.reply({"output": gradient(*question["input"][0], *question["sens"])})
        else:
            self.reply(FACTS[self.path])

    def reply(self, answer: object) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_request(self, *_: object) -> None:
        """Keep quiet about requests that went well."""


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 4242), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
