"""No acknowledged reading and no warning is lost, and the service recovers by itself."""

import random
import resource
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from emberwatch.store.database import Database, InUseError
from tests.service.fixtures import eventually, season, station_table
from tests.service.test_ratings import expected, verdicts

STATIONS = [f"s{number}" for number in range(4)]
SETTINGS = "".join(station_table(name, f'area = "{name}"') for name in STATIONS)


class Gateway(threading.Thread):
    """Sends one station's readings a few at a time, each until it is acknowledged and never after."""

    def __init__(self, api, readings):
        super().__init__(daemon=True)
        self.api, self.readings, self.acknowledged, self.hurry = api, readings, 0, False
        self.start()

    def run(self):
        while batch := self.readings[self.acknowledged : self.acknowledged + (500 if self.hurry else 3)]:
            try:
                self.api.http.post("/api/v1/readings", json=batch).raise_for_status()
                self.acknowledged += len(batch)
            except httpx.HTTPError:
                time.sleep(0.1)


def dry_spell(station, count):
    """Readings up to the present that end in extreme danger."""
    start = datetime.now(UTC) - timedelta(minutes=10 * count)
    readings = season(count, station, minutes=10, seed=int(station[1:]), start=start)
    dry = {"rain_mm": 0.0}
    for row, each in enumerate(readings[-400:]):
        each |= dry | {"temperature_c": 33 + row % 3, "humidity_pct": 9 + row % 2, "wind_kmh": 35 + row % 4}
    return readings


def kill_under_load(api, kills, readings_each, seed=0):
    """Kill the service at random moments, and check that it ends as if that had never happened."""
    chance = random.Random(seed)
    gateways = [Gateway(api, dry_spell(name, readings_each)) for name in STATIONS]
    for _ in range(kills):
        so_far = gateways[0].acknowledged
        eventually(lambda so_far=so_far: gateways[0].acknowledged > so_far or not gateways[0].is_alive())
        time.sleep(chance.uniform(0, 0.3))
        assert all(gateway.is_alive() for gateway in gateways), "the load ran out before the kills did"
        api.stop()
        api.start()
    for gateway in gateways:
        gateway.hurry = True
    for name, gateway in zip(STATIONS, gateways, strict=True):
        gateway.join()
        assert verdicts(api.ratings(name)) == expected(api, gateway.readings)
    api.stop()
    api.start()
    assert sorted(warning["area"] for warning in api.get("warnings")) == STATIONS


def test_kill_9_under_load(serve, database_url):
    kill_under_load(serve(SETTINGS, database=database_url, process=True), kills=2, readings_each=3000)


def test_a_database_outage(serve, postgres, caplog):
    api, readings = serve(SETTINGS, database=postgres.new_database()), dry_spell("s0", 500)
    api.post(readings[:50])
    postgres.crash()
    try:
        refused = api.http.post("/api/v1/readings", json=readings[50:])
        assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
        assert api.http.get("/api/v1/stations/s0/ratings").status_code == 503
        assert not api.is_healthy()
    finally:
        postgres.start()
    eventually(api.is_healthy)
    api.post(readings[50:])
    assert verdicts(api.ratings("s0")) == expected(api, readings)
    assert [warning["area"] for warning in eventually(lambda: api.get("warnings"))] == ["s0"]
    assert "not-for-logs" not in caplog.text + refused.text
    with Database(api.site.database) as second, pytest.raises(InUseError):
        second.claim()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_full_disk(serve):
    api, readings = serve(SETTINGS, process=True), dry_spell("s0", 3000)
    file, unlimited = api.site_file.with_name("emberwatch.db"), resource.RLIM_INFINITY
    # Past this size the kernel refuses the service's writes, as on a disk with no room.
    room = file.with_name("emberwatch.db-wal").stat().st_size + 300_000
    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (room, unlimited))
    stored = 0
    while (answer := api.http.post("/api/v1/readings", json=readings[stored : stored + 50])).status_code == 200:
        stored += 50
    assert answer.status_code == 503
    assert 0 < len(api.get("stations/s0/readings")) == stored < len(readings)

    resource.prlimit(api.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    eventually(api.is_healthy)
    api.post(readings[stored:])
    assert verdicts(api.ratings("s0")) == expected(api, readings)
    assert [warning["area"] for warning in api.get("warnings")] == ["s0"]
    assert api.stop(signal.SIGTERM) == 0
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
