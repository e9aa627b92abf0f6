"""Runs the official MCP conformance suite against `wmsdiag serve --http` on loopback. It needs Node.js 22 or later."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# The stable releases do not cover the stateless era.
SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
MIN_NODE = 22
# The other scenarios do not apply. Most need the tools, resources and prompts of the suite's example server, so
# tests/server covers calls, progress, elicitation and reading with ours. The rest test options that we do not have:
# completion, log levels, subscriptions, resumable streams, `x-mcp-header` arguments and protocol extensions.
_BOTH_ERAS = ("tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection")
APPLICABLE = {
    "2025-11-25": (*_BOTH_ERAS, "server-initialize", "server-session-lifecycle", "ping"),
    "2026-07-28": (*_BOTH_ERAS, "server-stateless", "http-header-validation", "caching", "sep-2164-resource-not-found"),
}
# Checks within those scenarios that need a tool of the suite's own example server.
INAPPLICABLE_CHECKS = (
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
)


def main() -> None:
    npx = find_npx()
    verdicts = []
    with tempfile.TemporaryDirectory() as folder, demo_server(folder) as url:
        for version, scenarios in APPLICABLE.items():
            results = Path(folder, version)
            run_suite(npx, url, version, results)
            verdicts += [judge(results, scenario) for scenario in scenarios]
    print(f"{sum(verdicts)} of {len(verdicts)} scenarios passed.")
    sys.exit(0 if all(verdicts) else 1)


def find_npx() -> str:
    node = shutil.which("node")
    npx = shutil.which("npx")
    if node and npx:
        version = subprocess.check_output([node, "--print", "process.versions.node"], text=True)
        if int(version.partition(".")[0]) >= MIN_NODE:
            return npx
    sys.exit(f"The conformance suite needs Node.js {MIN_NODE} or later: put its node and npx on PATH.")


@contextmanager
def demo_server(workspace: str) -> Iterator[str]:
    """Yields the URL of a server that knows no tenant but the demo, since the suite calls tools."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WMSDIAG_")}
    command = [sys.executable, "-m", "wmsdiag", "serve", "--http", "--port", "0", "--profile", "demo"]
    # The suite cannot send a token.
    command += ["--no-token", "--workspace", workspace, "--config", os.devnull]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while "Listening on " not in said:
                line = server.stderr.readline()
                if not line:
                    sys.exit(f"The server did not start: {said}")
                said += line
            # A full pipe would stall the server.
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield said.split()[-1]
        finally:
            server.terminate()


def run_suite(npx: str, url: str, version: str, results: Path) -> None:
    """Runs all of a version's scenarios, which is quicker than starting Node for each that applies."""
    command = [npx, "--yes", SUITE, "server", "--url", url, "--suite", "all", "--spec-version", version]
    # Its exit status counts the scenarios that do not apply, so the verdict comes from its files.
    done = subprocess.run([*command, "--output-dir", results], capture_output=True, encoding="utf-8", check=False)
    if not results.exists():
        sys.exit(f"The suite did not run: {done.stderr[-2000:]}")


def judge(results: Path, scenario: str) -> bool:
    """Prints a scenario's result. It passes if some check succeeded, and none failed or warned."""
    checks = []
    for path in results.glob(f"server-{scenario}-[0-9]*/checks.json"):
        checks += [check for check in json.loads(path.read_bytes()) if check["id"] not in INAPPLICABLE_CHECKS]
    successes = sum(check["status"] == "SUCCESS" for check in checks)
    problems = [check for check in checks if check["status"] in ("FAILURE", "WARNING")]
    passed = successes > 0 and not problems
    print(f"{'PASS' if passed else 'FAIL'} {results.name} {scenario}: {successes} checks succeeded")
    for check in problems:
        print(f"  {check['id']}: {check.get('errorMessage')}")
    return passed


if __name__ == "__main__":
    main()
