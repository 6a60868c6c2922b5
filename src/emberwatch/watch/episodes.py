"""An episode: one area's warning, from its first message to its all-clear."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from emberwatch.rating.forecast import Window
from emberwatch.watch.holds import Hold


class Event(StrEnum):
    """What can happen to an episode."""

    OPENED = "opened"
    WORSENED = "worsened"
    REMINDER = "reminder"
    ESCALATED = "escalated"
    CLEARED = "cleared"
    CLOSED = "closed"  # by a person, or by a change of settings; not an all-clear
    EASED = "eased"
    CONTINUES = "continues"
    ACKNOWLEDGED = "acknowledged"


# Events that reach people, and events that the CAP feed carries. The history has them all.
DELIVERED = frozenset(Event) - {Event.EASED, Event.CONTINUES, Event.ACKNOWLEDGED}
PUBLISHED = frozenset(Event) - {Event.REMINDER, Event.ESCALATED, Event.ACKNOWLEDGED}

# "unconfirmed": no station shows the danger any more, but observed data has not ruled it out.
Basis = Literal["present", "forecast", "unconfirmed"]


@dataclass(frozen=True)
class Cause:
    """The reading or forecast behind an episode's latest rise."""

    station: str
    time_us: int
    rating: int
    state: int
    why: str = ""
    window: Window | None = None  # only for a forecast

    @property
    def is_only_possible(self) -> bool:
        """Whether a forecast gives the class a fair chance, but expects a lower one."""
        return self.window is not None and self.window.rating < self.rating


@dataclass(frozen=True)
class Signature:
    """Who acknowledged or closed an episode."""

    by: str
    note: str
    time_us: int


@dataclass(frozen=True)
class Episode:
    """Everything that is known of one warning. `present` and `expected` hold its stations, by id."""

    id: int
    area: str
    opened_us: int
    cause: Cause
    exercise: bool = False
    rating: int = 0
    basis: Basis = "present"
    peak: int = 0
    present: dict[str, Hold] = field(default_factory=dict)
    expected: dict[str, Hold] = field(default_factory=dict)
    waiting_since_us: int | None = None  # for an acknowledgement
    escalated_us: int | None = None
    acknowledged: Signature | None = None
    delivered_us: int = 0
    published_us: int = 0
    closed_us: int | None = None
    closed_by: Signature | None = None


class Notice(NamedTuple):
    """An event, with the episode as it left it."""

    event: Event
    episode: Episode


def highest(holds: dict[str, Hold]) -> int:
    """Give the highest class that any of the stations is held at."""
    return max((hold.rating for hold in holds.values()), default=0)
