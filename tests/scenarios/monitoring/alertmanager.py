"""An Alertmanager with the shipped configuration, whose receivers report to the test."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, Request, build_opener

import yaml
from harness import network
from harness.paths import tool
from harness.processes import Process
from harness.waiting import DEADLINE
from shipped import PROMETHEUS, hurried

CONFIGURATION = PROMETHEUS / "alertmanager.yml"


def start_webhook(notifications):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            notifications.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer((network.LOOPBACK, 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


class ShippedAlertmanager(Process):
    """Its waits are shorter by the factor `speed`."""

    def __init__(self, directory, speed):
        self.notifications = []
        self._webhook = start_webhook(self.notifications)
        url = f"http://{network.LOOPBACK}:{self._webhook.server_port}/"
        config = yaml.safe_load(hurried(CONFIGURATION.read_text(), r"(?:_wait|_interval): ", speed))
        for receiver in config["receivers"]:
            if receiver["name"] != "nobody":
                receiver["webhook_configs"] = [{"url": url}]
        (directory / "alertmanager.yml").write_text(json.dumps(config))
        self.port = network.free_port()
        super().__init__([
            tool("prometheus-alertmanager"),
            f"--config.file={directory}/alertmanager.yml",
            f"--storage.path={directory}/alertmanager",
            f"--web.listen-address={network.LOOPBACK}:{self.port}",
            "--cluster.listen-address=",
        ])

    def _request(self, body=None):
        self.wait_until(lambda: network.is_listening(self.port), "the port to open")
        url = f"http://{network.LOOPBACK}:{self.port}/api/v2/alerts"
        request = Request(url, body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=DEADLINE) as response:
            return response.read()

    def post(self, *label_sets):
        self._request(json.dumps([{"labels": labels} for labels in label_sets]).encode())

    def alerts(self):
        return json.loads(self._request())

    def muted(self):
        return sum(bool(alert["status"]["inhibitedBy"]) for alert in self.alerts())

    def summaries(self, receiver):
        """For each notification to a receiver, the summaries of its alerts."""
        return [
            [alert["annotations"]["summary"] for alert in notification["alerts"]]
            for notification in self.notifications
            if notification["receiver"] == receiver
        ]

    def close(self):
        super().close()
        self._webhook.shutdown()
        self._webhook.server_close()
