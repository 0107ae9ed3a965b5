import os
import signal

import psutil
from common import read_lines
from distributed import Client, LocalCluster

from planloom.travel import batch

ROWS = [{"query": f"From Denver to two cities in Texas, March 12-16 2027, ${2000 + number}"} for number in range(40)]


def test_a_worker_killed_in_mid_batch_loses_and_repeats_no_row(lines, tmp_path, cli):
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))

        def kill_one(done, total):
            if done == 5:
                os.kill(victim, signal.SIGKILL)

        statuses = batch(
            lines("queries.jsonl", ROWS),
            tmp_path / "out.jsonl",
            executor=client.get_executor(pure=False),
            progress=kill_one,
            model="none",
        )
        assert statuses == {"feasible": 40} and not psutil.pid_exists(victim)
        assert [(line["idx"], line["budget"]) for line in read_lines(tmp_path / "out.jsonl")] == [
            (number + 1, 2000 + number) for number in range(40)
        ]
        cli(
            "batch",
            lines("few.jsonl", ROWS[:3]),
            "--out",
            "few-out.jsonl",
            "--cluster",
            cluster.scheduler_address,
            "--model",
            "none",
        )
        assert len(read_lines(tmp_path / "few-out.jsonl")) == 3
