"""What every benchmark shares: the data folder, timers, peak memory and one way to print a ratio."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

EMBERWATCH = str(Path(sys.executable).with_name("emberwatch"))

# A fresh, small parent, because Linux counts a forking parent's memory in its child's peak.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def data_folder() -> Path:
    """The folder of real files."""
    if not os.environ.get("EMBERWATCH_DATA"):
        print("Skipped: EMBERWATCH_DATA is not set.")
        sys.exit()
    return Path(os.environ["EMBERWATCH_DATA"]).resolve()


def best_seconds(work: Callable[[], object], repeats: int = 3, *, warm_up: bool = True) -> float:
    """The shortest wall time of several calls."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(*command: object, repeats: int = 1) -> tuple[float, float]:
    """A new process's shortest wall time in seconds, and its peak memory in MB."""
    runs = []
    for _ in range(repeats):
        done = subprocess.run([sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, peak_mb = map(float, done.stdout.split())
        runs.append((seconds, peak_mb))
    return min(runs)


def compare(work: str, ours_s: float, peer: str, peer_s: float, target: float = 2) -> None:
    """Print how many times as fast as a peer we are, beside the target."""
    ratio = peer_s / ours_s
    verdict = "met" if ratio >= target else "MISSED"
    print(f"{work}: {ours_s:.4g} s; {peer}: {peer_s:.4g} s; {ratio:.1f} times as fast (target {target:g}, {verdict})")
