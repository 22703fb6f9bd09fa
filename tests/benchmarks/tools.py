"""Pinning, timing and printing. The benchmarks need Linux and two cores, and stay on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import requests

from tests.helpers import Server, eventually

ALL_CORES = os.sched_getaffinity(0)
SERVER_CORE, LOAD_CORE = min(ALL_CORES), max(ALL_CORES)
NEXTWORD = [sys.executable, "-m", "nextword"]


@contextmanager
def on_cores(cores):
    """What is started inside inherits these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def pinned_server(*arguments):
    with on_cores({SERVER_CORE}):
        return Server(*arguments)


@contextmanager
def other_server(command, cores=(SERVER_CORE,), patience=20, **env):
    """Run another program on the server's core, with a free port in place of PORT."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(part).replace("PORT", str(port)) for part in command]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with on_cores(cores):
        process = subprocess.Popen(command, env=os.environ | env, **quiet)
    try:
        eventually(lambda: _is_listening(port), patience)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def source_of(checkout):
    """The variable that makes a command run the nextword in another checkout."""
    return {"PYTHONPATH": os.pathsep.join(str(checkout / each) for each in ("service", "client"))}


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def request_rate(url, body, seconds, folder):
    """Requests a second from wrk, over 32 connections. Any failed request voids the figure."""
    if not shutil.which("wrk"):
        sys.exit("This part needs wrk (apt-get install wrk).")
    requests.post(url, json=body, timeout=30).raise_for_status()
    script = folder / "post.lua"
    script.write_text(
        'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\n'
        f"wrk.body = [==[{json.dumps(body)}]==]\n"
    )
    command = ["wrk", "-t1", "-c32", f"-d{seconds}s", "--timeout", "30s", "-s", script, url]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.search(r"Requests/sec:\s*([\d.]+)", report)[1])


def seconds_for(job, repeats=3):
    """The best of a few runs, which leaves out most of what else the machine was doing."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def run_measured(*command):
    """Run a command. Returns its seconds and its peak memory in MB."""
    # Through a small Python, since a child's peak is never reported as less than its parent's size.
    probe = (
        "import resource, subprocess as s, sys, time; began = time.perf_counter();"
        "s.run(sys.argv[1:], check=True, stdout=s.DEVNULL, stderr=s.DEVNULL);"
        "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output([sys.executable, "-c", probe, *map(str, command)])
    seconds, kilobytes = map(float, printed.split())
    return seconds, kilobytes / 1000


def heading(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
