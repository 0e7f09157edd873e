"""Solara's two ways to make a component, with types."""

from collections.abc import Callable
from typing import Any, ParamSpec, cast

import solara

Props = ParamSpec("Props")


def component(function: Callable[Props, None]) -> Callable[Props, Any]:
    return cast(Callable[Props, Any], solara.component(function))


def template(function: Callable[Props, None]) -> Callable[Props, Any]:
    """Make a component of the Vue file of the same name. Vue shows every value as plain text."""
    made = solara.component_vue(f"{function.__name__.lower()}.vue")
    return cast(Callable[Props, Any], made(function))
