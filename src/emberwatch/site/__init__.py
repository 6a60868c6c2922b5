"""Stations, areas and settings."""

from emberwatch.site.classes import DEFAULT_CLASSES, DangerClass
from emberwatch.site.file import Site, load_site
from emberwatch.site.station import IndexSettings, StartCodes, Station

__all__ = ["DEFAULT_CLASSES", "DangerClass", "IndexSettings", "Site", "StartCodes", "Station", "load_site"]
