"""A hand as `poker_table.vue` draws it."""

import ipyvue


def register() -> None:
    """Let this tab's templates use `<poker-table>`."""
    ipyvue.register_component_from_file("poker-table", "poker_table.vue", __file__)
