"""Admits a server's requests to the database in order, and knows how far behind it is."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

WIDTH = 12  # Under the pool's size, so that the upkeep and the pages find a connection.


class Turnstile:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(WIDTH)
        self._arrivals: dict[object, float] = {}

    @asynccontextmanager
    async def passing(self) -> AsyncIterator[None]:
        ticket = object()
        self._arrivals[ticket] = time.monotonic()
        try:
            await self._places.acquire()
        finally:
            del self._arrivals[ticket]
        try:
            yield
        finally:
            self._places.release()

    def longest_wait(self) -> float:
        """In seconds, of the requests that wait now."""
        now = time.monotonic()
        return now - min(self._arrivals.values(), default=now)
