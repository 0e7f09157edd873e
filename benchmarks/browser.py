"""How soon a step of 200 players is on screen, at the start and after 500 rounds.

Run it as `python benchmarks/browser.py`. It needs the `browser` extra, Playwright, and Chromium
on PATH or named by BLUFFLAB_CHROMIUM.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

PLAYERS, ROUNDS, CLICKS = 200, 500, 9
CASES = {
    "round-robin": {},
    "random, imitation": {"Pairing": "random", "Evolution": "imitation"},
    "network, imitation": {"Pairing": "network", "Evolution": "imitation"},
}
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"

# From the click until the new round, leaderboard and figures are there, decoded and painted.
TIMED_STEP = """async () => {
    const read = () => [
        document.querySelector(".round").textContent,
        document.querySelector(".leaderboard").textContent,
        ...[".population img", ".history img"].map((name) => document.querySelector(name).src),
    ];
    const frame = () => new Promise(requestAnimationFrame);
    const before = read(), start = performance.now();
    [...document.querySelectorAll("button")].find((b) => b.textContent.trim() == "Step").click();
    while (read().some((now, index) => now === before[index])) await frame();
    await Promise.all([...document.querySelectorAll(".panel img")].map((image) => image.decode()));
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
    expect(page.locator(".leaderboard tbody tr")).to_have_count(PLAYERS)
    early = clicks(page)

    # Mesa's render interval plays many rounds for one click.
    interval, played = page.get_by_role("slider", name="Render Interval"), CLICKS
    interval.press("End")
    expect(interval).not_to_have_attribute("aria-valuenow", "1")
    while played < ROUNDS:
        page.evaluate(TIMED_STEP)
        played = int(page.locator(".round").inner_text().split()[1])
    interval.press("Home")
    expect(interval).to_have_attribute("aria-valuenow", "1")
    return early, clicks(page)


def main() -> None:
    chromium = os.environ.get("BLUFFLAB_CHROMIUM") or shutil.which("chromium")
    command = [Path(sys.executable).with_name("blufflab"), "serve", "--port", "0"]
    expect.set_options(timeout=120_000)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())
                print(f"Seconds from Step to screen, {PLAYERS} players: median (most) of {CLICKS}")
                print(f"{'':20}{'at the start':>15}{f'after {ROUNDS}':>15}{'ratio':>8}")
                for name, choices in CASES.items():
                    page = browser.new_page(viewport={"width": 1366, "height": 768})
                    page.goto(address)
                    both = measure(page, choices)
                    page.close()
                    early, late = map(statistics.median, both)
                    cells = (f"{statistics.median(s):.2f} ({max(s):.2f})".rjust(15) for s in both)
                    print(f"{name:20}{''.join(cells)}{late / early:8.2f}", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
