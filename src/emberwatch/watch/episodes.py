"""An episode: one area's warning, from its first message to its all-clear."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from emberwatch.watch.holds import Cause, Hold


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
    cause: Cause  # of the latest rise
    exercise: bool = False
    rating: int = 0
    basis: Basis = "present"
    peak: int = 0
    onset: Cause | None = None  # the latest rise of the present class
    present: dict[str, Hold] = field(default_factory=dict)
    expected: dict[str, Hold] = field(default_factory=dict)
    waiting_since_us: int | None = None  # for an acknowledgement
    escalated_us: int | None = None
    acknowledged: Signature | None = None
    delivered_us: int = 0
    published_us: int = 0
    closed_us: int | None = None
    closed_by: Signature | None = None

    @property
    def reason(self) -> Cause:
        """The reading or forecast that gives the warning its class."""
        worst = max(self.expected.values(), key=lambda hold: hold.rating, default=Hold(0))
        return {"present": self.onset, "forecast": worst.foreseen}.get(self.basis) or self.cause


class Notice(NamedTuple):
    """An event, with the episode as it left it."""

    event: Event
    episode: Episode

    @property
    def cause(self) -> Cause:
        """What the event's message is about: a rise's own cause, else whatever keeps the warning up."""
        return self.episode.cause if self.event is Event.WORSENED else self.episode.reason


def highest(holds: dict[str, Hold]) -> int:
    """Give the highest class that any of the stations is held at."""
    return max((hold.rating for hold in holds.values()), default=0)
