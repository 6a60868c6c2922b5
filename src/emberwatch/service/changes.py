"""Telling live pages that something has changed."""

import asyncio
from collections.abc import AsyncIterator


class Changes:
    """A counter for each topic. Pages look at it a few times a second, so that writing never waits for them."""

    def __init__(self) -> None:
        self.closed = False
        self._versions: dict[str, int] = {}

    def publish(self, topic: str) -> None:
        """Note a change, from any thread. The service's own topics are "ratings" and "forecasts"."""
        self._versions[topic] = self._versions.get(topic, 0) + 1

    async def follow(self, every_s: float = 0.25, heartbeat_s: float = 10) -> AsyncIterator[set[str]]:
        """Yield the topics that changed, or an empty set as a heartbeat, until the service stops."""
        seen, quiet_s = self._versions.copy(), 0.0
        while not self.closed:
            await asyncio.sleep(every_s)
            before, seen, quiet_s = seen, self._versions.copy(), quiet_s + every_s
            if seen != before or quiet_s >= heartbeat_s:
                quiet_s = 0
                yield {topic for topic, _ in seen.items() - before.items()}
