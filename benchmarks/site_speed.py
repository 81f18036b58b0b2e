"""The processor time, wall time, memory and size of `bench build-site` here against another checkout's, in one run.

    python benchmarks/site_speed.py RESULTS OTHER_CHECKOUT OTHER_RESULTS

Each builds its own results, which should hold their structures, with this Python and an empty cache.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def build(checkout: Path, results: Path) -> tuple[float, float, float, float]:
    """Seconds of processor and of wall time, the largest process's megabytes of memory, and megabytes of site."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "bench", "build-site", "--results", results.absolute()]
        environment = os.environ | {"PYTHONPATH": str(checkout.absolute()), "BENCH_CACHE_DIR": f"{folder}/cache"}
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            sys.exit(f"the build in {checkout} failed")
        size = sum(path.stat().st_size for path in Path(folder, "site").rglob("*") if path.is_file())
    memory = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return used.ru_utime + used.ru_stime, wall, memory, size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("results", "other_checkout", "other_results"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    measured = []
    for checkout, results in (
        (Path(__file__).parents[1], arguments.results),
        (arguments.other_checkout, arguments.other_results),
    ):
        seconds, wall, memory, size = build(checkout, results)
        measured.append((seconds, wall, memory, size))
        count = len(list(results.glob("*/*.json")))
        print(f"{checkout}: {count} results in {seconds:.1f} s of processor time and {wall:.1f} s by the clock")
        print(f"  {memory:.0f} MB of memory; the site is {size:.0f} MB")
    shares = [ours / theirs for ours, theirs in zip(*measured, strict=True)]
    print("ratios: processor time {:.2f}, wall time {:.2f}, memory {:.2f}, size {:.2f}".format(*shares))


if __name__ == "__main__":
    main()
