"""What is particular to a publisher's files, as data. Any other file is read by its column names alone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from emberwatch.variables import COLUMNS

FLAG_SUFFIX = "_flag"
MEASURED_SUFFIX = "_measured"


@dataclass(frozen=True)
class Format:
    """A kind of file, known by its first cell or by any one of its sets of column names."""

    name: str = "delimited text"
    first_cell: str | None = None
    signatures: tuple[tuple[str, ...], ...] = ()
    first_row: tuple[str, ...] = ()  # the facts in the cells of its first row
    header_rows: tuple[str, ...] = ()  # the rows that follow that one
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)  # by column name, where the publisher fixes them
    missing: tuple[float, ...] = ()
    standard_time: bool = False
    daily_means: bool = False


PLAIN = Format()
CLEANED = Format("Emberwatch's cleaned readings", signatures=tuple((c, c + FLAG_SUFFIX, "station") for c in COLUMNS))
FORMATS = (
    CLEANED,
    Format(
        "Campbell TOA5",
        first_cell="TOA5",
        first_row=("format", "station", "model", "serial"),
        header_rows=("name", "unit", "statistic"),
    ),
    Format("Campbell TOACI1", first_cell="TOACI1", first_row=("format", "station"), header_rows=("name",)),
    Format(
        "FLUXNET",
        signatures=(("timestamp_end", "ta_f", "ws_f", "p_f"),),
        columns={"temperature": "TA_F", "humidity": "RH", "wind": "WS_F", "rain": "P_F", "solar": "SW_IN_F"},
        units={"ta_f": "C", "ws_f": "m/s", "p_f": "mm", "sw_in_f": "W/m2", "ta": "C", "ws": "m/s", "p": "mm"},
        standard_time=True,
    ),
    Format(
        "DWD daily climate",
        signatures=(("mess_datum", "txk", "upm", "rsk"),),
        columns={"temperature": "TXK", "humidity": "UPM", "wind": "FM", "rain": "RSK"},
        units={"txk": "C", "tmk": "C", "tnk": "C", "fm": "m/s", "fx": "m/s", "rsk": "mm"},
        daily_means=True,
    ),
    Format(
        "Météo-France hourly",
        signatures=(("num_poste", "aaaammjjhh"),),
        columns={"temperature": "T", "humidity": "U", "wind": "FF", "rain": "RR1"},
        units={"t": "C", "ff": "m/s", "rr1": "mm"},
    ),
    Format(
        "MeteoSwiss hourly",
        signatures=(("tre200h0",),),
        columns={"temperature": "tre200h0", "humidity": "ure200h0", "wind": "fkl010h0", "rain": "rre150h0"},
        units={"tre200h0": "C", "fkl010h0": "m/s", "fu3010h0": "km/h", "rre150h0": "mm"},
    ),
    Format(
        "Oklahoma Mesonet",
        signatures=(("stid", "relh", "tair", "wspd"),),
        columns={"temperature": "TAIR", "wind": "WSPD"},
        missing=(-994, -995, -996, -997, -998),
    ),
    Format("RAWS hourly listing", signatures=(("hrra", "rain"),), columns={"rain": "HrRa"}),
    Format("ICNF fires", signatures=(("dhinicio", "areatotal"),), missing=(-80,)),
)


def by_first_cell(cell: str) -> Format | None:
    """The format that announces itself with this cell."""
    return next((each for each in FORMATS if each.first_cell == cell.upper()), None)


def by_names(names: Collection[str]) -> Format:
    """The format that these column names belong to."""
    present = {name.casefold() for name in names}
    return next((each for each in FORMATS if any(map(present.issuperset, each.signatures))), PLAIN)
