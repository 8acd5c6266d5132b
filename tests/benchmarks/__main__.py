"""Runs each bench_NAME.py in this folder, or those named, in a process of its own."""

import subprocess
import sys
from pathlib import Path

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
for name in sys.argv[1:] or known:
    if name not in known:
        sys.exit(f"no benchmark '{name}'; use {', '.join(known)}")
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.bench_{name}"], check=True)
