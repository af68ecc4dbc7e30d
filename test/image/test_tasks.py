import socket

import pytest

from support.instance import failure
from support.waiting import until


@pytest.fixture
def instance(new_cluster):
    return new_cluster().instance()


@pytest.fixture
def slow_request(instance):
    """An import from a server that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        instance.cluster.secrets["silent"] = {"uri": f"postgresql://u:s3cret@127.0.0.1:{silent.getsockname()[1]}/db"}
        yield instance.fill_request({"import": {"connectionSecret": "silent"}})


QUICK = {"kind": "purge", "locations": []}


def show(instance, task):
    return instance.call("howdah-task", "show", task)


def psql_in(instance):
    return instance.attempt("pgrep", "--exact", "psql").stdout


def test_an_unknown_task_is_absent_and_cannot_proceed(instance):
    assert show(instance, "unknown") == instance.call("howdah-task", "proceed", "unknown", stdin={})
    assert show(instance, "unknown") == {"phase": "absent"}


def test_a_task_outlives_its_command_starts_once_and_keeps_secrets_off_command_lines(instance, slow_request):
    task = instance.start_task(slow_request)
    until(lambda: psql_in(instance))
    running = show(instance, task)
    assert running["phase"] == "running"
    assert instance.call("howdah-task", "start", task, stdin=QUICK) | {"waitedSeconds": 2} == running
    assert "s3cret" not in instance.run("ps", "axww")


def test_a_task_that_has_ended_is_not_started_again(instance, slow_request):
    ended = instance.run_task(QUICK)
    assert instance.call("howdah-task", "start", ended["id"], stdin=slow_request) == ended


def test_a_new_task_ends_the_last_with_all_that_it_started(instance, slow_request):
    first = instance.start_task(slow_request)
    until(lambda: psql_in(instance))
    instance.run_task(QUICK)
    assert show(instance, first) == {"phase": "absent"}
    assert not psql_in(instance)


def test_a_task_that_is_killed_is_interrupted(instance, slow_request):
    task = instance.start_task(slow_request)
    until(lambda: psql_in(instance))
    instance.signal(show(instance, task)["pid"], "KILL")
    until(lambda: show(instance, task)["phase"] != "running")
    assert failure(show(instance, task)).startswith("Interrupted")


def test_an_unforeseen_error_fails_the_task_with_its_words(instance):
    said = failure(instance.run_task(instance.fill_request({"copied": "nothing that has arrived"})))
    assert said.startswith("TaskFailed: FileNotFoundError")
