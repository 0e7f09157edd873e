"""A real headless Chromium, and the real command to serve it."""

import contextlib
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # milliseconds. Every wait is for a condition, so this costs nothing.
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
PROGRAM = [Path(sys.executable).with_name("blufflab")]
NAMES = ["=1+1", "<b>x</b>", "{{ 6 * 7 }}", "tight_50% & co", "α-Zoë", "$x^2$"]


@pytest.fixture(scope="module")
def browser(needs):
    (found,) = needs("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=FLAGS.split())


@contextlib.contextmanager
def served(folder, *arguments, program=PROGRAM):
    """Yield the address and the process. It must stop at Ctrl+C, having complained of nothing."""
    command = [*program, "serve", "--port", "0", *arguments]
    log = folder / "stderr.txt"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            # A shell starts background jobs, such as a CI run, with Ctrl+C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as server,
    ):
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), log.read_text()
            yield address, server
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE / 1000) == 0
        finally:
            server.kill()
    assert not re.search("Traceback|Warning|Error", log.read_text()), log.read_text()
