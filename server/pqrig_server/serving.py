"""Puts the application on a socket."""

import errno
import gc
import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from pqrig_core.errors import BadInput


def bind(host: str, port: int) -> socket.socket:
    """Claim the port before anything slow starts, so that a busy one is named at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput(
                f"Port {port} on {host} is in use by another program. Choose another with --port."
            ) from error
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from error
    # Connections inherit this. Without it each answer waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """The address by which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    everywhere = ipaddress.ip_address(host).is_unspecified
    if listener.family == socket.AF_INET6:
        return f"http://[{'::1' if everywhere else host}]:{port}"
    return f"http://{'127.0.0.1' if everywhere else host}:{port}"


@contextmanager
def in_background(app: FastAPI, listener: socket.socket) -> Iterator[threading.Thread]:
    """Serve from a thread. On leaving, end the long polls and let other requests finish."""
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5)
    server = uvicorn.Server(config)
    # Once a signal has cut one join short, Python 3.11 takes the thread for ended. So no join here.
    ended = threading.Event()

    def run() -> None:
        try:
            server.run([listener])
        finally:
            ended.set()

    thread = threading.Thread(target=run, name="server", daemon=True)
    gc.freeze()  # Or now and then a request waits while all that was imported is searched.
    thread.start()
    try:
        yield thread
    finally:
        app.state.service.signals.close()
        server.should_exit = True
        ended.wait()
