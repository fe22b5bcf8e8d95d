"""A running `corrigenda serve` with a record of one size, and the clients that time it."""

import json
import re
import subprocess
import time
import uuid
from contextlib import suppress
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode

from tests.benchmarks import corpus
from tests.support.server import Installation

API = "/api/v1/projects/bench"
PASSWORD = "a long enough password"
# Requests are still counted, but one client here stands for a whole team's assistants.
NO_THROTTLING = {
    f"CORRIGENDA_LIMIT_{name}": "10000000"
    for name in ("READS_PER_MINUTE", "WRITES_PER_MINUTE", "PENDING_PROPOSALS")
}


class Site(Installation):
    def __init__(self, folder, size, **environment):
        checkout = str(Path(__file__).parents[3])
        super().__init__(folder, PYTHONPATH=checkout, **NO_THROTTLING, **environment)
        self.size = size

    def open(self):
        """Fills the record, unless an earlier run left it in the folder, and starts the server."""
        kept = self.folder / "token"
        if not kept.exists():
            kept.write_text(self.call("fill", self.size))
        self.token = kept.read_text()
        return self.start(workers=2)

    def call(self, function, *arguments):
        code = f"from tests.benchmarks.speed import filling; filling.{function}(*{arguments})"
        command = [self.program, "shell", "--no-imports", "-c", code]
        return subprocess.check_output(command, env=self.environment, text=True).strip()

    def adopt_rules(self, folders):
        """An AGENTS.md in each of these folders, with so many rules, under a heading for ten."""
        said = corpus.statements(sum(folders.values()))
        for folder, count in folders.items():
            file = self.folder / "repository" / folder / "AGENTS.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            heading = "\n## Part {}\n\n".format
            lines = (heading(n) * (n % 10 == 0) + f"- {next(said).text}\n" for n in range(count))
            file.write_text("".join(lines))
        if not Assistant(self).api("GET", "entries")["items"]:
            self.run("import", "bench", "repository", "--as", "lena", "--adopt")

    def warm(self):
        """Reads the database's files, which a server in daily use has in the system's cache."""
        for path in (self.home / "postgres" / "base").rglob("*"):
            with suppress(OSError), path.open("rb") as file:
                while file.read(1 << 20):
                    pass

    def memory(self):
        """Bytes resident in the server and its workers, without PostgreSQL."""
        pid = self.process.pid
        family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        statuses = (Path(f"/proc/{member}/status").read_text() for member in family)
        return 1024 * sum(
            int(re.search(r"VmRSS:\s+(\d+)", status)[1])
            for status in statuses
            if "VmRSS" in status and not re.match(r"Name:\s+postgres", status)
        )


class Client:
    """One kept-alive connection. `took` is how long the last request took."""

    def __init__(self, site):
        self.site = site
        self.cookies = SimpleCookie()
        self.connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
        self.used_at = 0

    def request(self, method, path, body=None, expect=200, **headers):
        if time.perf_counter() - self.used_at > 60:  # the server has hung up by now
            self.connection.close()
            self.connection.connect()
        start = time.perf_counter()
        self.connection.request(method, path, body, headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        self.used_at = time.perf_counter()
        self.took = self.used_at - start
        expected = expect if isinstance(expect, tuple) else [expect]
        assert response.status in expected, f"{path}: {response.status} {text[:300]}"
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return text


class Assistant(Client):
    def api(self, method, route, body=None, expect=200):
        headers = {"Authorization": f"Bearer {self.site.token}", "Content-Type": "application/json"}
        sent = body and json.dumps(body).encode()
        return json.loads(self.request(method, f"{API}/{route}", sent, expect, **headers))

    def recall(self, query):
        self.answer = self.api("GET", f"recall?{urlencode({'q': query})}")
        return self.took

    def propose(self, replaces=None):
        said = corpus.statement(uuid.uuid4().int, seed=2)
        body = {
            "kind": "add",
            "statement": said.text,
            "sources": [{"locator": said.source}],
            "ends": {"kind": "trigger", "value": "its source changes"},
        }
        if replaces:
            body |= {
                "kind": "replace",
                "replaces": [replaces],
                "contradicted": "it",
                "reason": "new",
            }
        return self.api("POST", "proposals", body, 201)["id"]


class Lead(Client):
    def __init__(self, site):
        super().__init__(site)
        self.get("/accounts/login/")
        self.post("/accounts/login/", login="lena", password=PASSWORD)

    def get(self, path, expect=200):
        return self.request("GET", path, None, expect, **self.headers())

    def post(self, path, expect=302, **fields):
        body = urlencode(fields | {"csrfmiddlewaretoken": self.cookies["csrftoken"].value})
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", path, body.encode(), expect, **self.headers() | form)

    def accept(self, proposal):
        """Gives how often the page came again, because another write had changed its warnings."""
        path = f"/p/bench/proposals/{proposal}/"
        page, looks = self.get(path), 0
        while True:
            seen = re.search(r'name="seen" value="(\w+)"', page)[1]
            if not (page := self.post(path, (302, 409), decision="accept", seen=seen)):
                return looks
            assert "changed while you were reading" in page
            looks += 1

    def headers(self):
        return {"Cookie": "; ".join(f"{name}={kept.value}" for name, kept in self.cookies.items())}
