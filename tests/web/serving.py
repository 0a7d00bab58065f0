"""A real `recognize serve`, on a port of its own choosing."""

import base64
import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.commands import COMMAND, environment

PRODUCT = """#include "real.h"
void multiply(int n, const real *a, const real *b, real *c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i*n + j] += a[i*n + k] * b[k*n + j];
}
"""
MARKUP = "</script></pre><img src=x onerror='window.ran=1'><script>window.ran=1</script>"
HOSTILE = f"""#include <stdio.h>
void f(int n, double *y, const double *x, double *s)
{{
    for (int i = 0; i < n; i++) *s += x[i] * y[i]; // {MARKUP}
    for (int i = 0; i < n; i++) y[i] = y[i + 1] + puts("{MARKUP}");
}}
"""


@dataclass
class Server:
    url: str
    process: subprocess.Popen

    @property
    def port(self):
        return urlsplit(self.url).port

    def request(self, path="", body=None, **headers):
        """The status and the text. A path that starts with `/` goes without the token."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=100)
        whole = path if path.startswith("/") else urlsplit(self.url).path + path
        headers = {"Content-Type": "application/json", **headers}
        connection.request("GET" if body is None else "POST", whole, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def ask(self, file, files=None, **settings):
        """The answer, or else the error message."""
        sent = {n: base64.b64encode(text.encode()).decode() for n, text in (files or {}).items()}
        status, text = self.request("answer", json.dumps({"file": file, "files": sent, **settings}))
        assert status in (200, 422), text
        return json.loads(text) if status == 200 else text.strip()


@contextmanager
def serving(*arguments, cwd, command=COMMAND, env=None):
    with subprocess.Popen(
        [*command, "serve", *arguments],
        cwd=cwd,
        env=env or environment(),
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield Server(url, process)
        finally:
            process.terminate()
