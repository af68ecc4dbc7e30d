"""Members that run the image's own command, howdah-start, with a real etcd as on hosts."""

import json
import uuid

import psycopg2

from support import contract
from support.container import Container
from support.instance import Instance, ports
from support.waiting import until

IS_PRIMARY = "NOT pg_is_in_recovery()"


def on_hosts():
    """Options for a Cluster."""
    members = [{"name": "one", "address": "127.0.0.1"}]
    hosts = {"members": members, "ports": {"etcd": next(ports), "etcdPeer": next(ports)}}
    return {"hosts": hosts, "status": {"hosts": members}}


class Etcd(Container):
    def __init__(self, cluster, name):
        super().__init__(name, cluster.operator("etcd")["environment"])
        self.cluster = cluster
        self.write("/etc/howdah/tls", cluster.certificates)

    def start(self):
        self.write("/etcd", {"fresh": ""})
        self.spawn("howdah-etcd")
        # A shorter loop than the operator's, which the tests would only wait for.
        self.put("config", self.cluster.operator("settings")["patroni"] | {"loop_wait": 1})
        return self

    def record_of(self, member):
        record = self.run("etcdctl", "get", "--print-value-only", f"/howdah/patroni/members/{member.pod}")
        return json.loads(record or "{}")

    def write_check_of(self, member):
        return contract.fitting(self.record_of(member).get("writeCheck", {}), "writeCheck")

    def put(self, key, value):
        until(lambda: self.attempt("etcdctl", "put", f"/howdah/patroni/{key}", json.dumps(value)).returncode == 0)

    def set_gate(self, **gate):
        self.put("gate", contract.fitting(self.cluster.operator("gate", gate), "gate"))


class Member(Instance):
    def __init__(self, cluster, name, **options):
        super().__init__(cluster, name, **options)
        self.pod, self.patroni_port = self.environment["HOWDAH_POD"], next(ports)
        self.environment |= {"HOWDAH_PATRONI_PORT": str(self.patroni_port), "HOWDAH_INCARNATION": uuid.uuid4().hex}
        host = contract.fitting(cluster.operator("etcd")["hostFile"], "hostFile")
        self.write("/etc/howdah/host", {"host.json": json.dumps(host)})

    def boot(self):
        self.spawn("howdah-start")
        return self

    def crash(self):
        """Kills every process of this container, but tini and its sleep, which keep the volume."""
        listed = (line.split(maxsplit=1) for line in self.run("ps", "-o", "pid=,args=", "ax").splitlines())
        self.attempt("kill", "-KILL", *(pid for pid, command in listed if not command.endswith("sleep infinity")))

    def report(self):
        """What it has published while it waits at the gate."""
        try:
            return contract.fitting(json.loads(self.path("/tmp/volume-report").read_text()), "volumeReport")
        except FileNotFoundError:
            return None

    def holds(self, condition):
        try:
            return self.sql(f"SELECT {condition}")
        except psycopg2.OperationalError:
            return False

    def ask_patroni(self, action, **body):
        return self.call("howdah-patroni", action, stdin=body)


def first_primary(etcd, member):
    etcd.set_gate(first=member.name, initdb=member.cluster.operator("settings")["initdb"])
    until(lambda: member.holds(IS_PRIMARY))
    return member


def primary_and_standby(etcd, **primary_options):
    one, two = etcd.cluster.instance(Member, **primary_options).boot(), etcd.cluster.instance(Member).boot()
    first_primary(etcd, one)
    etcd.set_gate(open=True)
    until(lambda: two.pod in etcd.run("etcdctl", "get", "/howdah/patroni/sync"))
    return one, two


def commit_without_standby(primary, statement):
    primary.signal(primary.sql("SELECT pid FROM pg_stat_replication"), "STOP")
    primary.sql(f"SET synchronous_commit = local; {statement}")


def fail_over(etcd, primary, standby):
    primary.crash()
    etcd.run("etcdctl", "del", "/howdah/patroni/leader")
    until(lambda: standby.holds(IS_PRIMARY))
