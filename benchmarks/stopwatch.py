"""Run Python with the given arguments, and print its wall seconds and peak resident megabytes.

This is a small process of its own because a child's peak counts its parent's memory too.
"""

import resource
import subprocess
import sys
import time

start_s = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
seconds = time.perf_counter() - start_s
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
