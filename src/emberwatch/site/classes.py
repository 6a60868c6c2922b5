"""The five danger classes."""

from pydantic import Field

from emberwatch.site.station import Settings


class DangerClass(Settings):
    """A class's name, and what people should do when it is reached."""

    name: str = Field(min_length=1)
    action: str = ""


DEFAULT_CLASSES = tuple(DangerClass(name=name) for name in ("very low", "low", "high", "very high", "extremely high"))
