"""The changes to Patroni, on its real classes, with faults and clocks that a real store cannot be made to have."""

from types import SimpleNamespace as Thing

import pytest
from patroni.dcs import Cluster, RemoteMember
from patroni.dcs.etcd import AbstractEtcdClientWithFailover
from patroni.dcs.kubernetes import K8sException, Kubernetes, KubernetesError, k8s_client
from patroni.ha import Ha
from patroni.utils import Retry

from howdah.mends import etcd, kubernetes, lost_records, member, pace  # noqa: F401
from support.instance import DATA

PEER = RemoteMember("db-2-0", {"api_url": "https://db-2-0:8008/patroni"})
QUESTIONS = {
    "election": (b'{"role": "replica", "xlog": {}}', lambda ha: Ha.fetch_node_status(ha, PEER).reachable),
    "failsafe": (b"Accepted", lambda ha: Ha.call_failsafe_member(ha, {}, PEER).accepted),
}


class Clock:
    def __init__(self):
        self.now = 1000.0

    def sleep(self, seconds):
        self.now += seconds

    def monotonic(self):
        return self.now

    time = monotonic


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (member, kubernetes, lost_records, pace):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(
    ("failures", "went_well", "requests"), [([], True, 1), ([0], True, 2), ([0, 0], False, 2), ([1], False, 1)]
)
def test_one_broken_connection_is_forgiven_and_silence_is_not(clock, question, failures, went_well, requests):
    """Each failure comes after so many seconds."""
    (answer, ask), made = QUESTIONS[question], []

    def request(*arguments, **options):
        made.append(arguments)
        if len(made) <= len(failures):
            clock.sleep(failures[len(made) - 1])
            raise OSError(9, "Bad file descriptor")
        return Thing(status=200, headers={}, data=answer)

    assert (ask(Thing(patroni=Thing(request=request))), len(made)) == (went_well, requests)


def test_a_crashed_primary_is_recovered_and_a_clone_that_never_started_is_not(new_cluster, monkeypatch):
    primary = new_cluster().primary()
    clone = primary.cluster.instance()
    clone.run("howdah-clone", f"--connstring={primary.conninfo()}")
    primary.stop("immediate")

    def recovery_of(instance):
        monkeypatch.setattr(member, "DATA", instance.path(DATA))
        lines = (line.partition(":") for line in instance.run("pg_controldata").splitlines())
        ha = Thing(
            state_handler=Thing(controldata=lambda: {key: value.strip() for key, _, value in lines}),
            cluster=Thing(is_unlocked=lambda: True),
            _crash_recovery_started=0,
            _rewind=Thing(ensure_clean_shutdown=None),
            _async_executor=Thing(try_run_async=lambda *_: None),
        )
        return Ha._handle_crash_recovery(ha)

    assert recovery_of(primary) == "doing crash recovery in a single user mode"
    assert recovery_of(clone) is None


def store_that_refuses_writes(read_lock):
    def refuse(*arguments, **options):
        raise k8s_client.rest.ApiException(500, "refused")

    return Thing(
        _name="me",
        _LEADER="leader",
        _namespace="shop",
        leader_path="leader",
        _retry=Retry(deadline=1),
        _patch_or_create=refuse,
        _api=Thing(read_namespaced_kind=lambda *_, **__: Thing(metadata=Thing(annotations=read_lock()))),
    )


def test_a_refused_write_loses_the_lock_only_if_another_member_has_it():
    def unreadable():
        raise K8sException("no answer")

    assert not Kubernetes._update_leader_with_retry(store_that_refuses_writes(lambda: {"leader": "other"}), {}, "1", [])
    # The error leads Patroni to its failsafe mode.
    for read_lock in (lambda: {"leader": "me"}, lambda: {}, unreadable):
        with pytest.raises(KubernetesError):
            Kubernetes._update_leader_with_retry(store_that_refuses_writes(read_lock), {}, "1", [])


@pytest.mark.parametrize(("lock_age", "sleep", "is_woken"), [(18, 2.01, True), (1, 5.5, False), (30, 5.5, False)])
def test_a_replica_wakes_when_the_lock_runs_out(clock, lock_age, sleep, is_woken):
    slept = []
    store = Kubernetes.__new__(Kubernetes)
    store._Kubernetes__do_not_watch, store._ttl, store._leader_observed_time = False, 20, clock.now - lock_age
    store.event = Thing(wait=slept.append, is_set=lambda: False, clear=lambda: None)
    assert (store.watch("1", 5), slept) == (is_woken, [pytest.approx(sleep)])


@pytest.mark.parametrize(("is_leader", "crashes", "lingers"), [(True, False, 1), (True, True, 0), (False, False, 0)])
def test_only_a_primary_that_ends_cleanly_lingers(monkeypatch, is_leader, crashes, lingers):
    at_exit, shut_down = [], []
    monkeypatch.setattr(kubernetes, "atexit", Thing(register=lambda *command: at_exit.append(command)))
    monkeypatch.setattr(kubernetes, "shut_down", shut_down.append)
    try:
        raise RuntimeError if crashes else SystemExit
    except BaseException:
        Ha.shutdown(Thing(is_leader=lambda: is_leader))
    assert (len(at_exit), len(shut_down)) == (lingers, 1)


def test_a_reload_gives_patroni_the_new_voters():
    client = Thing(_config={"hosts": ["https://a:1", "https://b:1"]}, _update_machines_cache=False)
    AbstractEtcdClientWithFailover.reload_config(client, {"hosts": ["b:1", "a:1"]})
    assert not client._update_machines_cache
    AbstractEtcdClientWithFailover.reload_config(client, {"hosts": ["b:1", "c:1"]})
    assert (client._config["hosts"], client._update_machines_cache) == (["https://b:1", "https://c:1"], True)


def test_patroni_polls_often_in_the_first_second_only(clock):
    began = clock.now
    polls = [clock.now - began for _ in pace.patroni.postgresql.polling_loop(3.5)]
    assert len([each for each in polls if each < 0.99]) == 20
    assert len([each for each in polls if each > 1.1]) == 2


@pytest.mark.parametrize(
    ("has_record", "request_to_fail_over", "first", "may_stand"),
    [
        (True, None, None, True),
        (False, None, None, False),
        (False, None, "me", True),
        (False, Thing(candidate="me", leader=None), None, True),
        (False, Thing(candidate="me", leader="a switchover's"), None, False),
        (False, Thing(candidate="other", leader=None), None, False),
    ],
)
@pytest.mark.parametrize("is_synchronous", [True, False])
def test_with_no_record_a_replica_stands_only_if_it_is_named(
    monkeypatch, is_synchronous, has_record, request_to_fail_over, first, may_stand
):
    monkeypatch.setattr(lost_records, "is_healthiest_node", lambda _: True)
    monkeypatch.setattr(lost_records, "starts_first", lambda name: name == first)
    ha = Thing(
        is_synchronous_mode=lambda: is_synchronous,
        is_standby_cluster=lambda: False,
        cluster=Thing(
            sync=Thing(is_empty=not (has_record and is_synchronous)),
            status=Thing(last_lsn=1000 if has_record or is_synchronous else 0),
            failover=request_to_fail_over,
        ),
        state_handler=Thing(name="me", is_primary=lambda: False),
    )
    assert Ha.is_healthiest_node(ha) == may_stand


def test_a_store_with_no_lock_counts_as_one_that_does_not_answer(clock, monkeypatch):
    monkeypatch.setattr(lost_records, "load_cluster", lambda _: Cluster.empty())
    with pytest.raises(KubernetesError, match="is missing"):
        Kubernetes._load_cluster(Thing(leader_path="leader"))
