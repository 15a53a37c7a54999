# SPDX-License-Identifier: BSD-3-Clause
"""The agent's HTTP server in driver.c's process, as a transport drives it."""

import http.client
import io
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

CHECKOUT = Path(__file__).resolve().parents[2]
STATES = ("idle", "reading", "answering", "finished", "waiting")
LINE_MAX, HEADERS_MAX, BODY_MAX = 1024, 8192, 65536
MOST = 2**64 - 1


def strict_json(text):
    def unique(pairs):
        if len(dict(pairs)) != len(pairs):
            raise ValueError(f"a key is repeated: {pairs}")
        return dict(pairs)

    return json.loads(text, object_pairs_hook=unique)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return strict_json(self.body)

    def refusal(self, status=400):
        assert self.status == status, self.body
        assert list(self.json()) == ["error"]
        return self.json()["error"]


def parse(output):
    stream, answers = io.BytesIO(output), []
    while line := stream.readline():
        status = int(re.fullmatch(rb"HTTP/1\.1 (\d{3}) [A-Za-z ]+\r\n", line)[1])
        headers = http.client.parse_headers(stream)
        length = 0 if status == 100 else int(headers["Content-Length"])
        body = stream.read(length)
        assert len(body) == length
        answers.append(Answer(status, headers, body))
    return answers


def message(method, path, body=None, *headers):
    lines = [f"{method} {path} HTTP/1.1", "Host: device", *headers]
    if body is None:
        body = b""
    else:
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode() + body


class Connection:
    def __init__(self, agent, index):
        self.agent, self.index = agent, index
        self.call("open")

    def call(self, command, value=0, text=""):
        return self.agent.call(command, self.index, value, text)

    @property
    def state(self):
        return STATES[int(self.call("state").split()[0])]

    @property
    def wants_reset(self):
        return self.call("state").split()[1] == "1"

    def feed(self, data):
        return int(self.call("feed", text=data.hex()))

    def drain(self, most=MOST):
        return bytes.fromhex(self.call("drain", most))

    def talk(self, data, piece=1024):
        """All that the server says to these bytes."""
        output = b""
        while True:
            while part := self.drain():
                output += part
            taken = self.feed(data[:piece])
            if not taken:
                return output
            data = data[taken:]

    def ask(self, data):
        (answer,) = parse(self.talk(data))
        return answer


class HostAgent:
    def __init__(self):
        self.process = subprocess.Popen(
            [CHECKOUT / "build/agent-api/driver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.call("boot")

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def call(self, command, index=0, value=0, text=""):
        print(command, index, int(value), text, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, "the driver died: see its stderr"
        return line.strip()

    def set(self, index=0, **fields):
        for name, value in fields.items():
            self.call("set", index, value, name)

    def connect(self, index=0):
        return Connection(self, index)

    def request(self, *parts):
        return self.connect().ask(message(*parts))

    def get(self, path):
        answer = self.request("GET", path)
        assert answer.status == 200
        return answer.json()

    @property
    def changes(self):
        return int(self.call("effects").split()[0])

    @property
    def quarantine_ends_us(self):
        return int(self.call("effects").split()[1])

    @property
    def policy(self):
        return bytes.fromhex(self.call("policy"))


def flat(value, prefix=""):
    if not isinstance(value, dict):
        return {prefix[:-1]: value}
    parts = (flat(inner, f"{prefix}{key}.") for key, inner in value.items())
    return {name: leaf for part in parts for name, leaf in part.items()}


def metrics(agent):
    """By name and label values, as Prometheus's own client parses them."""
    answer = agent.request("GET", "/metrics")
    assert answer.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    samples, families = {}, list(text_string_to_metric_families(answer.body.decode()))
    assert len({family.name for family in families}) == len(families)
    for family in families:
        assert family.name.startswith("cna_")
        assert family.documentation
        assert family.type in ("counter", "gauge")
        for sample in family.samples:
            assert sample.name.endswith("_total") == (family.type == "counter")
            key = " ".join([sample.name.removeprefix("cna_"), *sample.labels.values()])
            assert key not in samples
            samples[key] = sample.value
    return samples


def largest_rules():
    """Every rule is as long as a rule can be."""
    rule = {
        "direction": "out",
        "action": "limit",
        "family": "ipv6",
        "protocol": 132,
        "source": ":".join(["ffff"] * 8) + "/128",
        "destination": ":".join(["eeee"] * 8) + "/128",
        "source_ports": [10000, 65535],
        "destination_ports": [10000, 65535],
        "packets_per_second": 1000000,
        "burst": 1000000,
    }
    return {"rules": [rule] * 64}


def load_largest_rules(agent):
    assert agent.request("PUT", "/v1/firewall", largest_rules()).status == 200
    for index in range(64):
        agent.set(index, packets=MOST, bytes=MOST, dropped=MOST)
