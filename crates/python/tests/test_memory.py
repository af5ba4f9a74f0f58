"""Under a memory cap, a call raises an exception. It never aborts the interpreter."""

import subprocess
import sys

import pytest

SCRIPT = """
import itertools, resource
import stringwise as sw

long, table = "AC" * 15_000_000, sw.Costs(deletions={"A": 0.5})
calls = [
    'sw.distance(long, "é")',
    'sw.distance(long, "G", costs=table)',
    'sw.editops(long, "G")',
    'sw.alignment(long[:1_000_000], long[:1_000_000])',
    'sw.mean_path("A" * 8_000, "C" * 8_000)',
    'sw.cdist([long, long[1:]])',
    'sw.cdist(itertools.repeat("AC"))',
    'sw.median([long, long])',
    'sw.medians(itertools.repeat(["AC"]))',
    'sw.consensus([long[:10_000]] * 4_000)',
    'sw.gram([long])',
    'sw.shapes.median(itertools.repeat([[(0, 0), (1, 1)] * 500]))',
    'sw.Costs(insertions=dict.fromkeys(range(400_000), 2))',
]
with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 100_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for call in calls:
    print(call, flush=True)
    try:
        eval(call)
    except (sw.LimitError, MemoryError):
        continue
    raise AssertionError("it fitted")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_work_that_does_not_fit_is_refused():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
