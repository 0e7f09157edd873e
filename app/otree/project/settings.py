"""The settings of the experiment. README.md explains them."""

import os
import secrets
import sys
from pathlib import Path

GAME = "kuhn"
HANDS = 50
GROUP_SIZE = 2

# Add a config for each treatment. It may change any of the defaults below.
SESSION_CONFIGS = [
    {"name": "poker", "app_sequence": ["poker"]},
]

SESSION_CONFIG_DEFAULTS = {
    "treatment": "baseline",  # a label for the export
    "game": GAME,  # a file in games/, without .json
    "hands": HANDS,
    "group_size": GROUP_SIZE,  # 1: against the computer; 2: fixed pairs; more: random pairs
    "timeout_seconds": 60,  # for each move, and for reading each result
    "start_seconds": 300,  # how long the first hand waits for the rest of a matching group
    "real_world_currency_per_point": 0.0,  # money for each chip won or lost
    "participation_fee": 0.0,
    "num_demo_participants": 2,
}

ROOMS = [{"name": "class", "display_name": "Class"}]

LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "USD"
USE_POINTS = True

# The admin pages export everyone's cards, so a server for a network must have a password.
ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = os.environ.get("OTREE_ADMIN_PASSWORD")
if ADMIN_PASSWORD:
    AUTH_LEVEL = "STUDY"
    DEBUG = False
elif any("prodserver" in word for word in sys.argv[1:2]):
    sys.exit("Set OTREE_ADMIN_PASSWORD first, or anyone on the network could open the admin pages.")


def _stored_key() -> str:
    """Return a key that is made at the first start, so that links outlast a restart."""
    file = Path(__file__).with_name("secret_key.env")
    file.touch(mode=0o600)
    if not file.read_text():
        file.write_text(secrets.token_hex())
    return file.read_text()


SECRET_KEY = os.environ.get("OTREE_SECRET_KEY") or _stored_key()
