import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import factored as ff
from factored.cli.main import main
from factored.gallery.inference import database
from factored.inference import ask_each, infer_each

QUESTIONS = ["X before Y", "V before Y", "X _|_ Y", "Y never before X"]


def check_same_results(executor):
    databases, seen = list(map(database, ["fair-coins", "three-bits", "two-bits"])), []
    spread = infer_each(databases, executor=executor, conflicts=50_000, progress=lambda *x: seen.append(x))
    assert [r.to_dict() for r in spread] == [ff.infer(db, conflicts=50_000).to_dict() for db in databases]
    assert [ff.verify(result.certificate).consistent for result in spread] == [False, True, True]
    assert seen[0] == ("databases", 0, 3)
    answers = ask_each(database("two-bits"), QUESTIONS, executor=executor)
    assert [a.to_dict() for a in answers] == [ff.ask(database("two-bits"), q).to_dict() for q in QUESTIONS]
    assert len(answers[0].rules) == 2
    with pytest.raises(ff.InconsistentError) as caught:
        ask_each(database("fair-coins"), QUESTIONS, executor=executor)
    assert len(caught.value.conflict) == 3


def check_same_output(*options):
    def run(*arguments):
        result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
        assert result.exit_code == 0
        return [json.loads(line) for line in result.stdout.splitlines()]

    files = "example:two-bits", "example:fair-coins"
    assert run("infer", *files, *options) == run("infer", *files)
    verdicts = [answer["verdict"] for answer in run("ask", files[0], *QUESTIONS, *options)]
    assert verdicts == ["proved", "refuted", "refuted", "proved"]
    assert run("ask", files[1], *QUESTIONS, *options)[0]["consistent"] is False


def test_without_an_executor():
    check_same_results(None)


def test_threads():
    with ThreadPoolExecutor(3) as executor:
        check_same_results(executor)


def test_processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        check_same_results(executor)
    check_same_output("--jobs", "2")


def test_a_dask_cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    # Even with no dashboard the scheduler serves its health routes, by default on a fixed port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, scheduler_kwargs=scheduler, **local) as cluster:
        assert cluster.scheduler.http_server.address == "127.0.0.1"
        with Client(cluster) as client:
            check_same_results(client.get_executor(pure=False))
        check_same_output("--dask", cluster.scheduler_address)


def test_a_total_time_limit_is_shared_out_as_turns_come(monkeypatch):
    monkeypatch.setattr("factored.inference.tools.parallel.time.time", lambda: 0.0)
    monkeypatch.setattr("factored.inference.tools.parallel.infer", lambda _, time_limit, **others: time_limit)
    shares = infer_each([database("two-bits")] * 5, total_time_limit=600, workers=2)
    assert shares == pytest.approx([200, 300, 300, 600, 600], abs=10)
