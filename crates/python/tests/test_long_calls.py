"""The GIL, Ctrl-C, progress, forking and the choice of instruction set."""

import io
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time

import pytest
import stringwise as sw
from tqdm import tqdm

RNG = random.Random(1)
LONG = ["".join(RNG.choices("ACGT", k=20_000)) for _ in range(100)]
HUGE = ["".join(LONG), "".join(reversed(LONG))]
CALLS = {
    "distance": lambda: sw.distance(*HUGE),
    "distance with a cutoff": lambda: sw.distance(*HUGE, cutoff=1_500_000),
    "editops": lambda: sw.editops(*HUGE),
    "cdist": lambda: sw.cdist(LONG * 4),
    "cdist on one thread": lambda: sw.cdist(LONG * 4, threads=1),
    "ssk": lambda: sw.ssk(*[x[:200_000] for x in HUGE], length=20, algorithm="dp"),
    "gram": lambda: sw.gram(LONG, length=20),
    "medians": lambda: sw.medians([LONG, LONG]),
    "consensuses": lambda: sw.consensuses([LONG] * 4),
}


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_stops_a_long_call(name):
    """The signal comes from a Python thread, which can run only if the GIL is released."""
    sent = []

    def interrupt():
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            CALLS[name]()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    # Each call would take a minute or more. The margin is for busy machines.
    assert time.monotonic() - sent[0] < 5


@pytest.mark.parametrize("call", [sw.medians, sw.consensuses])
def test_progress_ends_at_the_total(call, groups):
    reports = []
    call(groups, progress=lambda done, total: reports.append((done, total)))
    assert reports == sorted(reports)
    assert reports[-1][0] == reports[-1][1] >= len(groups)


@pytest.mark.parametrize("pick", [lambda bar: bar, lambda bar: bar.update])
def test_a_tqdm_bar_is_filled(pick, groups):
    with tqdm(file=io.StringIO()) as bar:
        sw.medians(groups, progress=pick(bar))
        assert bar.n == bar.total == len(groups)


def test_a_callback_runs_on_the_calling_thread_and_can_stop_the_call():
    def stop(done, total):
        raise InterruptedError(threading.get_ident(), done < total)

    with pytest.raises(InterruptedError) as raised:
        sw.cdist(LONG * 4, progress=stop)
    assert raised.value.args == (threading.get_ident(), True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_work_after_a_fork(groups):
    expected = sw.medians(groups * 20)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(sw.medians, [groups * 20]).get(timeout=60) == expected


def test_the_instruction_set_can_be_forced():
    def level(name):
        command = [sys.executable, "-c", "import stringwise; print(stringwise.SIMD_LEVEL)"]
        environment = {**os.environ, "STRINGWISE_SIMD": name}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    refusal = level("none").stderr.splitlines()[-1]
    assert "STRINGWISE_SIMD" in refusal
    lowest = next(name for name in ["sse2", "neon", "baseline"] if name in refusal)
    assert level(lowest).stdout.strip() == lowest


def test_numpy_is_the_only_import():
    code = "import sys, stringwise; sys.exit(bool({'sklearn', 'dask', 'pandas'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
