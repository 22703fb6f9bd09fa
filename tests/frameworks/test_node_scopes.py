"""One server for many tests, under Node's own test runner."""

import os
import subprocess
from pathlib import Path

TESTS = Path(__file__).parent / "ai_sdk" / "parallel.test.js"


def test_parallel_tests_do_not_meet(nextword_server):
    env = os.environ | {"NEXTWORD_URL": nextword_server.url}
    command = ["node", "--test", "--test-reporter=tap", TESTS]
    ran = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0 and "# pass 20" in ran.stdout, ran.stdout
    assert nextword_server.requests == []
