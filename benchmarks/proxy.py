"""What one exchange costs `proxy --record`, early and late in a recording.

Two proxies stand in front of the demo tenant, and are timed from their client.
"""

import re
import subprocess
from contextlib import ExitStack, contextmanager

import httpx

from benchmarks.measuring import WMSDIAG, Row, medians, seconds, shown

SAMPLES = 100
FORM = {"grant_type": "password", "username": "demo.support", "password": "demo-password", "tenant_code": "DEMO"}


@contextmanager
def recording(folder, name, exchanges):
    """Yields a timer for one more exchange, through a proxy that has recorded this many."""
    command = [*WMSDIAG, "proxy", "--record", f"{name}.json", "--profile", "demo", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as proxy:
        try:
            with httpx.Client(base_url=re.search(r"http\S+", proxy.stdout.readline())[0], trust_env=False) as client:
                login = client.post("/EasySts/oauth/token", data=FORM, auth=("demo-client", "demo-client-secret"))
                client.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
                query = {"Application": "EasyWMS", "Expression": "Context.Warehouses"}

                def exchange():
                    client.post("/ApplicationService/api/QueryExecute", json=query).raise_for_status()

                for _ in range(exchanges):
                    exchange()
                yield lambda: seconds(exchange)
        finally:
            proxy.terminate()


def measure(folder):
    with ExitStack() as stack:
        timers = [stack.enter_context(recording(folder, count, count - SAMPLES // 2)) for count in (5000, 100)]
        late, early = medians(*timers, rounds=SAMPLES)
    work, ratio = "An exchange through `proxy --record`, at 5,000", late / early
    yield Row(work, shown(late), f"at 100: {shown(early)}", f"{ratio:.2f}x", "flat", ratio <= 1.25)
