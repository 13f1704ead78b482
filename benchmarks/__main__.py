"""Run every benchmark, each in a process of its own: ``python -m benchmarks``."""

import subprocess
import sys

failed = []
for name in (
    "trees",
    "grid",
    "families",
    "kernels",
    "sampling",
    "pipelines",
    "studies",
    "plots",
    "resources",
):
    print(f"\n=== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {failed}" if failed else 0)
