"""Serving the page, to this computer only."""

import asyncio
import contextlib
import errno
import gc
import logging
import os
import socket
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...agents.errors import InputError, quietly, require
from ...runs import Experiment

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

HOST = "127.0.0.1"
_LOCAL_NAMES = (HOST, "localhost")
# Solara reads these when it is imported.
_SOLARA = {
    "SOLARA_APP": f"{__package__}.page",
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "False",
    "SOLARA_TELEMETRY_SERVER_USER_ID": "none",
    "SOLARA_ASSETS_PROXY": "True",  # Scripts and fonts come from the installed solara-assets.
    "SOLARA_KERNEL_CULL_TIMEOUT": "15m",  # A tab that lost its browser waits so long for it.
    "SOLARA_THEME_SHOW_BANNER": "False",
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_TITLE": "blufflab",
}


def serve(experiment: Experiment | None, port: int, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` gets the page's address once it can be opened."""
    with _listening(port) as listener:
        os.environ.update(_SOLARA)
        for module in ("solara", "solara_assets", "altair", "uvicorn"):
            require(module, "browser", "The browser page")
        # Neither is the user's concern: Solara lints Mesa 3.3's code, and regrets that the page
        # cannot be embedded in another site.
        warnings.filterwarnings("ignore", ".*ComponentsView: `use_state` found")
        warnings.filterwarnings("ignore", "Cookies with samesite=none")
        import uvicorn

        from . import page, tab
        from .play import page as play_page

        _rehearse(experiment)
        play_page.rehearse()
        page.served = experiment
        from solara.server.starlette import app

        class Server(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                gc.freeze()  # Or every few steps would pause to search all that numba holds.
                ready(f"http://{HOST}:{listener.getsockname()[1]}")

            async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
                logging.disable()  # A round that is cut short is no error.
                await asyncio.to_thread(tab.close_all)
                await super().shutdown(sockets)

        config = uvicorn.Config(local_only(app), log_level="warning", timeout_graceful_shutdown=2)
        with contextlib.suppress(KeyboardInterrupt):
            Server(config).run([listener])


def local_only(app: "ASGIApp") -> "ASGIApp":
    """Refuse what other sites ask for through the user's browser, which can reach loopback."""
    from starlette.datastructures import Headers
    from starlette.responses import PlainTextResponse

    async def guarded(scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host, origin = headers.get("host", ""), headers.get("origin")
            if host.partition(":")[0] not in _LOCAL_NAMES or origin not in (None, f"http://{host}"):
                if scope["type"] == "websocket":
                    return await send({"type": "websocket.close"})
                refusal = PlainTextResponse(f"Open this page at {HOST} or localhost.", 403)
                return await refusal(scope, receive, send)
        await app(scope, receive, send)

    return guarded


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        busy = error.errno == errno.EADDRINUSE
        cause = "is in use" if busy else f"cannot be used ({os.strerror(error.errno or 0)})"
        raise InputError(
            f"Port {port} {cause}. Choose another with --port, or any free one with --port 0."
        ) from None


def _rehearse(experiment: Experiment | None) -> None:
    """Play and draw a short round, so that the first click does not wait for the compiler."""
    from .live import Live
    from .panels import rehearsed
    from .starts import start_from

    with quietly():
        live = Live(start_from(experiment).experiment.replace({"hands": 10}))
    live.step()
    if live.fault:
        raise InputError(live.fault)
    rehearsed(live)
