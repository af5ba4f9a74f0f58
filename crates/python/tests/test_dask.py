"""Runs on a real cluster of worker processes on loopback."""

import os
import time

import dask.array as da
import dask.bag as db
import numpy as np
import pytest
import stringwise as sw
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_allclose, assert_array_equal

# Dask's own sockets and futures are collected late.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


def test_matrices_equal_the_local_ones(client, labelled):
    strings, _ = labelled
    gram = sw.dask.gram(strings, length=range(1, 4), chunks=10)
    assert gram.chunks == ((10, 10, 7), (10, 10, 7))
    gram = gram.compute()
    assert_allclose(gram, sw.gram(strings, length=range(1, 4)), rtol=1e-12)
    assert_array_equal(gram, gram.T)
    words = [[string[:2], string[2:4]] for string in strings]
    for xs, ys, costs in [(strings, None, None), (words, None, sw.Costs(1, 2)), ([], words, None)]:
        lazy, local = sw.dask.cdist(xs, ys, costs=costs, chunks=10), sw.cdist(xs, ys, costs=costs)
        assert lazy.dtype == local.dtype
        assert_array_equal(lazy.compute(), local)
    stored = da.from_array(np.array(strings, object), chunks=15)
    assert_allclose(sw.dask.gram(stored, strings[:3]).compute(), sw.gram(strings, strings[:3]))


def test_medians_equal_the_local_ones(client, groups):
    weights = [list(range(1, 10))] * len(groups)
    expected = sw.medians(groups, weights=weights, certify=True)
    assert (
        sw.dask.medians(groups, weights=weights, certify=True, partition_size=5).compute()
        == expected
    )
    bags = [db.from_sequence(each, partition_size=7) for each in (groups, weights)]
    assert sw.dask.medians(bags[0], weights=bags[1], certify=True).compute() == expected
    assert sw.dask.medians([]).compute() == []


def test_partitions_share_one_consensus_model(client, groups):
    groups = [*groups, []]
    expected = sw.consensuses(groups, length=40)
    assert sw.dask.consensuses(groups, length=40, partition_size=2).compute() == expected
    model = sw.ConsensusModel.learn(groups[:2])
    lazy = sw.dask.consensuses(db.from_sequence(groups, npartitions=3), model=model)
    assert lazy.compute() == sw.consensuses(groups, model=model)


def test_bad_arguments_fail_before_any_task():
    with pytest.raises(ValueError, match=r"xs\[3\] is None"):
        sw.dask.gram(["a", "b", "c", None], chunks=2)
    with pytest.raises(ValueError, match="no method"):
        sw.dask.medians([["a"]], method="best")
    with pytest.raises(ValueError, match="group 2: there are no strings"):
        sw.dask.medians([["a"], ["b"], []], partition_size=1)
    with pytest.raises(TypeError, match=r"groups\[0\]"):
        sw.dask.consensuses(["abc"])


def test_a_bad_group_in_a_bag_is_named_with_its_partition():
    bag = db.from_sequence([["a"], ["b"], ["c"], []], partition_size=2)
    with pytest.raises(ValueError, match="in partition 1 of the bag, group 1: there are no"):
        sw.dask.medians(bag).compute(scheduler="synchronous")


def test_results_survive_the_loss_of_a_worker(client, groups, labelled):
    strings, _ = labelled
    gram, consensuses = client.persist(
        [sw.dask.gram(strings, chunks=5), sw.dask.consensuses(groups, partition_size=2)]
    )
    wait([gram, consensuses])
    held = client.has_what()
    victim = max(held, key=lambda worker: len(held[worker]))
    assert held[victim]
    os.kill(client.run(os.getpid, workers=[victim])[victim], 9)
    deadline = time.monotonic() + 60
    while victim in client.nthreads():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert_allclose(gram.compute(), sw.gram(strings), rtol=1e-12)
    assert consensuses.compute() == sw.consensuses(groups)
