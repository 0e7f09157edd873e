"""How soon a step of 200 players is on screen, at the start and after 200 rounds.

Run it as `python benchmarks/browser.py`. It needs the `browser` extra, Playwright, and Chromium
on PATH or named by BLUFFLAB_CHROMIUM.
"""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

PLAYERS, ROUNDS, CLICKS = 200, 200, 9
CASES = {
    f"{pairing}{'' if update == 'none' else f', {update}'}": {
        "Pairing": pairing,
        "Evolution": update,
    }
    for pairing in ("round-robin", "random", "network")
    for update in ("none", "imitation")
}
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"

# From the click until the leaderboard, every chart and the hand are of the new round, and painted.
TIMED_STEP = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const drawn = () => [...document.querySelectorAll("[data-round]")].map((e) => e.dataset.round);
    const next = String(Number(drawn()[0]) + 1), start = performance.now();
    [...document.querySelectorAll("button")].find((b) => b.textContent.trim() == "Step").click();
    while (drawn().some((round) => round != next)) await frame();
    await frame();
    await frame();
    return (performance.now() - start) / 1000;
}"""


def clicks(page: Page) -> list[float]:
    seconds = []
    for _ in range(CLICKS):
        time.sleep(0.5)  # as a person would, so that one step's work does not run into the next
        seconds.append(page.evaluate(TIMED_STEP))
    return seconds


def measure(page: Page, choices: dict[str, str]) -> tuple[list[float], list[float]]:
    """Return the seconds of the first steps, and of those after `ROUNDS` rounds."""
    page.get_by_label("Players", exact=True).fill(str(PLAYERS))
    page.keyboard.press("Enter")
    for label, choice in choices.items():
        page.get_by_label(label, exact=True).select_option(choice)
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".design")).to_contain_text(f"{PLAYERS} players")
    early = clicks(page)

    # The render interval lets Play get through many rounds for each drawing.
    interval = page.get_by_role("slider", name="Render Interval")
    interval.press("End")
    page.get_by_role("button", name="▶").click()
    played = "Number(document.querySelector('.leaderboard').dataset.round)"
    page.wait_for_function(f"() => {played} >= {ROUNDS}", timeout=0)
    page.get_by_role("button", name="❚❚").click()
    time.sleep(2)
    page.evaluate(TIMED_STEP)  # It ends any round that the pause held.
    return early, clicks(page)


@contextlib.contextmanager
def opened() -> Iterator[tuple[Browser, str]]:
    """Yield Chromium, and the address of a server."""
    chromium = os.environ.get("BLUFFLAB_CHROMIUM") or shutil.which("chromium")
    command = [Path(sys.executable).with_name("blufflab"), "serve", "--port", "0"]
    expect.set_options(timeout=120_000)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with sync_playwright() as playwright:
                engine = playwright.chromium
                yield engine.launch(executable_path=chromium, args=FLAGS.split()), address
        finally:
            server.terminate()


def main() -> None:
    with opened() as (browser, address):
        print(f"Seconds from Step to screen, {PLAYERS} players: median (most) of {CLICKS}")
        print(f"{'':24}{'at the start':>15}{f'after {ROUNDS}':>15}{'ratio':>8}")
        for name, choices in CASES.items():
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(address)
            both = measure(page, choices)
            page.close()
            early, late = map(statistics.median, both)
            cells = (f"{statistics.median(s):.2f} ({max(s):.2f})".rjust(15) for s in both)
            print(f"{name:24}{''.join(cells)}{late / early:8.2f}", flush=True)


if __name__ == "__main__":
    main()
