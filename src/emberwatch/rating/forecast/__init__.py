"""The danger of the next hours, from a station's own history or from a weather forecast."""

from emberwatch.rating.forecast.critical import Summary, Window, summarise_hours

__all__ = ["Summary", "Window", "summarise_hours"]
