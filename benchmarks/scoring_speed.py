"""Every metric and interval for a published prediction set on bpRNA-new, and for ten copies of it.

python benchmarks/scoring_speed.py [DATA_DIR]
"""

import sys
import time
from pathlib import Path

from bench.data.sources import Sources
from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.data.tasks import load_task
from bench.machine import cpu_name
from bench.models.base import Context
from bench.models.registry import make_models
from bench.scoring.measures import measure
from bench.scoring.metrics import Evidence
from bench.scoring.summary import Scores


def main() -> None:
    sources = Sources(Path(sys.argv[1]) if sys.argv[1:] else None)
    rnas = load_task("bprna-new", TaskSettings(**BUILT_IN_TASKS["bprna-new"]), sources).test
    model = make_models("published-ernie-rna", {})["published-ernie-rna"].for_task("bprna-new", sources)
    predictions = model.predict([rna.query() for rna in rnas], Context())

    def seconds(copies: int) -> float:
        families = [f"{rna.family}-{copy}" for copy in range(copies) for rna in rnas]
        start = time.process_time()
        Scores([Evidence(measure(rnas * copies, predictions * copies))], families).summary()
        return time.process_time() - start

    once, tenfold = min(seconds(1) for _ in range(3)), seconds(10)
    print(f"{cpu_name()}: {len(rnas):,} RNAs in {once:.2f} s; ten copies in {tenfold:.2f} s ({tenfold / once:.1f}x)")


if __name__ == "__main__":
    main()
