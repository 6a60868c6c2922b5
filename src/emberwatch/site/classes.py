"""The five danger classes."""

from pydantic import Field

from emberwatch.site.station import Settings


class DangerClass(Settings):
    """A class's name, and what people should do when it is reached."""

    name: str = Field(min_length=1)
    action: str = ""


CLASS_COLOURS = ("#2e9e5b", "#3b82d6", "#f2c618", "#f28118", "#d92d20")
DEFAULT_CLASSES = tuple(DangerClass(name=name) for name in ("very low", "low", "high", "very high", "extremely high"))
