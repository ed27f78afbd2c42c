"""A Flask app on loopback, which answers only the page that it served to whoever has its address."""

import os
import secrets
import socket
from collections.abc import Iterable
from contextlib import AbstractContextManager
from contextvars import copy_context
from threading import Thread
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, abort, request
from werkzeug.serving import WSGIRequestHandler, make_server

from rulewsd.errors import error

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 20_000_000  # bytes; a request holds one word's block twice
POLL_SECONDS = 0.1  # how soon the server notices that it should stop
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page states the rest of its policy
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Review(AbstractContextManager["Review"]):
    """A running review. Open its `url`; `stop` it, or use it in a `with`."""

    def __init__(self, app: Flask, port: int = 0) -> None:
        token = secrets.token_urlsafe()
        _guard(app, token)
        context = copy_context()  # it says how private new files are, and a thread would not inherit that

        def serve(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
            return context.copy().run(app, environ, respond)

        try:  # given a port that is taken, Werkzeug would print and exit
            listening = socket.create_server((LOOPBACK, port))
        except OSError as cause:
            message = f"cannot listen on port {port}: {os.strerror(cause.errno or 0).lower()}"
            raise error(message, "name another, or leave --port out") from None
        with listening:
            self._server = make_server(
                LOOPBACK, port, serve, True, request_handler=_Quiet, fd=listening.fileno()
            )
        self.url = f"http://{LOOPBACK}:{self._server.port}/?token={token}"
        self._thread = Thread(target=self._server.serve_forever, args=(POLL_SECONDS,), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Until the server is stopped, or the process interrupted."""
        while self._thread.is_alive():
            self._thread.join(1)  # on Windows, Ctrl-C cannot end a wait that has no limit

    def stop(self) -> None:
        self._server.shutdown()
        self._thread.join()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Review({self.url!r})"


def _guard(app: Flask, token: str) -> None:
    """Admits only the page's own requests. The token is no cookie: those go to every port of a host."""
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=LARGEST_REQUEST)

    @app.before_request
    def admit() -> None:
        origin = f"http://{request.host}"  # raises for a Host that is not trusted
        if request.origin != origin and (request.origin or request.method == "POST"):
            abort(403, "This request did not come from the review page.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the whole address that `rulewsd review` printed, with its token.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Logs nothing, since every address holds the token."""
