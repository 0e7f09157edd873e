"""How soon the opponent's answer is on screen at /play, which should be within 0.2 s.

Moves come five a second, so once there are enough of them a fit is nearly always running. Run it as
`python benchmarks/play.py`. It needs what `browser.py` does.
"""

import os
import tempfile

import numpy as np
from browser import opened
from playwright.sync_api import Page, expect

CASES = [("kuhn", "solver"), ("leduc", "learner"), ("holdem", "solver"), ("holdem", "personality")]
MOVES, PAUSE = 150, 0.2

# From each key until the new table is painted.
TIMED_MOVES = """async ([moves, pause]) => {
    const one = (name) => document.querySelector(name), seconds = [];
    const frame = () => new Promise(requestAnimationFrame);
    for (let move = 0; move < moves; move++) {
        const turn = one(".playing").dataset.turn, start = performance.now();
        const key = one(".moves .deal") ? "n" : move % 3 || !one(".moves .raise") ? "c" : "r";
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        while (one(".playing").dataset.turn === turn) await frame();
        await frame();
        seconds.push((performance.now() - start) / 1000);
        await new Promise((resolve) => setTimeout(resolve, 1000 * pause));
    }
    return seconds;
}"""


def measure(page: Page, game: str, opponent: str) -> tuple[list[float], list[float]]:
    """Return the seconds of the first moves, and of those made while traits are being fitted."""
    page.get_by_label("Opponent").select_option(opponent)
    page.get_by_label("Game").select_option(game)
    page.wait_for_timeout(2000)
    expect(page.locator(".playing")).to_be_visible()
    early = page.evaluate(TIMED_MOVES, [MOVES // 3, PAUSE])
    while not page.locator(".trait").count():
        page.evaluate(TIMED_MOVES, [20, 0])
    return early, page.evaluate(TIMED_MOVES, [MOVES, PAUSE])


def main() -> None:
    with opened() as (browser, address):
        print("Seconds from a key to the answer on screen: median, 95th percentile, most")
        print(f"{'':22}{'at the start':>18}{'while fitting':>18}")
        for game, opponent in CASES:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{address}/play")
            both = (np.percentile(part, [50, 95, 100]) for part in measure(page, game, opponent))
            cells = (" ".join(f"{second:.2f}" for second in part).rjust(18) for part in both)
            print(f"{game + ', ' + opponent:22}{''.join(cells)}", flush=True)
            page.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder  # so that these hands are not kept
        main()
