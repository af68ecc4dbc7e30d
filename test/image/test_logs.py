"""What a container prints, and keeps on its volume."""

import json

import pytest

from support.patroni import Etcd, Member, first_primary, on_hosts
from support.waiting import until

KEPT = "/data/howdah-log"
RELAY = ("python3", "-m", "howdah.logs.relay", KEPT)


def kept_by(instance):
    return "".join(file.read_text(errors="replace") for file in sorted(instance.path(KEPT).glob("*"), reverse=True))


def test_a_member_prints_json_keeps_text_and_says_no_action_once(new_cluster):
    cluster = new_cluster(**on_hosts(), logFormat="json")
    etcd = cluster.instance(Etcd).start()
    member = first_primary(etcd, cluster.instance(Member).boot())
    until(lambda: "no action" in kept_by(member))
    # The shell around it starts it again.
    member.run("pkill", "-KILL", "--full", "^python3 -m howdah.logs.relay")
    raising = "DO $$BEGIN\nRAISE 'é \"one\"%', E'\\ntwo' USING HINT = 'ERROR:  none'; END$$"
    with pytest.raises(Exception, match="two"):
        member.sql(raising)
    until(lambda: "STATEMENT" in kept_by(member) and "statement" in member.log())
    records = [json.loads(line) for line in member.log().splitlines() if line != "Killed"]
    [error] = (each for each in records if each.get("statement") == raising)
    expected = {"logger": "postgres", "level": "ERROR", "user": "postgres", "message": 'é "one"\ntwo'}
    assert error | expected | {"hint": "ERROR:  none"} == error
    assert any(each["logger"] == "patroni" and each["level"] == "INFO" for each in records)

    for _ in range(4):
        asked = member.sql("SELECT clock_timestamp()")
        loops = "SELECT max(query_start) > %s FROM pg_stat_activity WHERE application_name = 'Patroni heartbeat'"
        until(lambda asked=asked, loops=loops: member.sql(loops, asked))
    assert kept_by(member).partition("STATEMENT")[2].count("no action") <= 1


def test_the_last_words_of_a_container_that_fails_are_printed(new_cluster):
    member = new_cluster(**on_hosts()).instance(Member)
    member.environment["HOWDAH_PATRONI"] = "{}"
    # A container's other processes end with the first.
    member.spawn("bash", "-c", "howdah-start; pkill -KILL --full 'logs[.]relay'").wait()
    assert "KeyError: 'restapi'" in member.log()


def test_the_kept_log_stays_within_its_size_and_has_the_newest_lines(new_cluster):
    instance = new_cluster().instance()
    printing = "for n in $(seq 30); do yes $(printf %01000d $n) | head -n 1000; sleep 0.05; done; echo last; sleep 9999"
    instance.spawn("sh", "-c", f'({printing}) | "$@" >/dev/null', "sh", *RELAY)
    until(lambda: instance.attempt("tail", "-c", "5", f"{KEPT}/current.log").stdout == b"last\n")
    assert 8 * 2**20 < len(kept_by(instance)) <= 16 * 2**20
    times = [line.split()[0] for line in kept_by(instance).splitlines()]
    assert times == sorted(set(times))


def test_a_full_disk_loses_no_printed_line(new_cluster):
    instance = new_cluster().instance(volume="1M")
    instance.attempt("dd", "if=/dev/zero", "of=/data/filler")
    assert instance.run(*RELAY, stdin=b"line\n" * 100_000) == "line\n" * 100_000
