"""What pyproject.toml cannot say: the probe's optional C kernel, and where the templates and results go."""

import platform
import shutil
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

KERNEL = "bench/probe/kernel"
TARGETS = {"portable": []}
if platform.machine() == "x86_64":
    TARGETS |= {"avx2": ["-mavx2", "-mfma"], "avx512": ["-mavx512f", "-mavx512dq", "-mfma"]}

# As in MANIFEST.in. None of these files holds a sequence or a structure.
REFERENCE_RESULTS = ("cost.json", "*/*.json", "*/rnas/*.json.gz", "*/audit/*.json.gz", "*/sweeps/*.json.gz")


class BuildWithResults(build_py):
    """Copies the templates and the board into the package."""

    def run(self):
        super().run()
        templates, target = (Path(self.build_lib, "bench", name) for name in ("templates", "reference_results"))
        for folder in (templates, target):  # an earlier build may have copied a file that is gone
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree("templates", templates)
        for pattern in REFERENCE_RESULTS:
            for path in Path("results").glob(pattern):
                copy = target / path.relative_to("results")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)


setup(
    cmdclass={"build_py": BuildWithResults},
    packages=find_packages(include=["bench*"]),
    ext_modules=[
        Extension(
            f"bench.probe._kernel_{name}",
            sources=[f"{KERNEL}/head.c"],
            depends=[f"{KERNEL}/rows.h", f"{KERNEL}/norm.h"],
            extra_compile_args=["-O3", "-g0", "-fno-wrapv", "-ffp-contract=fast", *flags],
            libraries=["m"],
            optional=True,  # without a compiler the probe runs in PyTorch
        )
        for name, flags in TARGETS.items()
    ],
)
