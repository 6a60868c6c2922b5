"""A site's whole service, in this process with a clock that the test turns, or as `emberwatch serve`."""

import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from fastapi.testclient import TestClient

from emberwatch.service.app import create_app
from emberwatch.service.assembly import build_service
from emberwatch.site import load_site
from emberwatch.store.times import system_clock, to_iso
from emberwatch.store.tokens import create_token
from tests.parts import free_port
from tests.watch.world import MINUTE

DANGEROUS = {"temperature_c": 36, "humidity_pct": 10, "wind_kmh": 35, "rain_mm": 0}
RAINY = {"temperature_c": 15, "humidity_pct": 90, "wind_kmh": 8, "rain_mm": 2}


def write_site(folder, settings="", stations=("ridge",), station=""):
    """Write a site file whose stations start in a drought, and give its path."""
    place = 'latitude = 40.39\nlongitude = -117.63\ntimezone = "-08:00"\nstart_codes = {ffmc = 96, dmc = 150, dc = 700}'
    height = "" if "wind_height_m" in station else "wind_height_m = 10"
    tables = [f'[[station]]\nid = "{name}"\n{place}\n{height}\n{station}\n' for name in stations]
    (folder / "site.toml").write_text("".join(tables) + settings, encoding="utf-8")
    return folder / "site.toml"


def recipient(name, url, role="duty", areas=()):
    return f'[[recipient]]\nname = "{name}"\nurl = "{url}"\nrole = "{role}"\nareas = {list(areas)}\n'


def reading(time_us, station="ridge", weather=DANGEROUS):
    """A reading that differs a little from its neighbours, as those of a working sensor do."""
    wobble = time_us // MINUTE % 7 / 10
    values = {name: value + wobble * (name != "rain_mm") for name, value in weather.items()}
    return {"station": station, "time": to_iso(time_us), **values}


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return result


class Live:
    """One site. It keeps its clock and its operator's token from one run to the next."""

    def __init__(self, path):
        self.path, self.now = path, system_clock() // MINUTE * MINUTE
        self._headers = {"Authorization": f"Bearer {create_token(load_site(path), 'officer', 'operator')}"}

    @contextmanager
    def running(self):
        with build_service(load_site(self.path), lambda: self.now) as self.service:
            self.client = TestClient(create_app(self.service), "http://localhost/api/v1", headers=self._headers)
            yield self

    @contextmanager
    def until_killed(self):
        port = free_port()
        command = [sys.executable, "-m", "emberwatch", "serve", "--site", self.path, "--port", str(port)]
        address = f"http://127.0.0.1:{port}/api/v1"
        with (
            subprocess.Popen(command) as process,
            httpx.Client(base_url=address, headers=self._headers, timeout=120, trust_env=False) as self.client,
        ):
            try:
                eventually(self._answers, 120)
                yield self
            finally:
                process.kill()

    def get(self, route, **query):
        return self.client.get(route, params=query).raise_for_status().json()

    def post(self, route, body=None):
        return self.client.post(route, json=body).raise_for_status().json()

    def weather(self, weather, minutes=10, stations=("ridge",)):
        """Send a reading every ten minutes for so long."""
        for _ in range(minutes // 10):
            self.now += 10 * MINUTE
            self.post("readings", [reading(self.now, station, weather) for station in stations])
            self.service.tick().result()

    def events(self):
        return [message["event"] for message in reversed(self.get("messages"))]

    def readings(self, station="ridge"):
        return self.get(f"stations/{station}/readings")

    def all_sent(self):
        return not any(each["waiting"] for each in self.get("recipients"))

    def _answers(self):
        try:
            return self.client.get("areas").is_success
        except httpx.TransportError:
            return False
