"""What pyproject.toml cannot say: the probe's optional C kernel, and where the templates go."""

import platform

from setuptools import Extension, find_packages, setup

KERNEL = "bench/probe/kernel"
TARGETS = {"portable": []}
if platform.machine() == "x86_64":
    TARGETS |= {"avx2": ["-mavx2", "-mfma"], "avx512": ["-mavx512f", "-mavx512dq", "-mfma"]}

setup(
    packages=[*find_packages(include=["bench*"]), "bench.templates"],
    package_dir={"bench.templates": "templates"},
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
