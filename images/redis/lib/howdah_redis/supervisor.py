"""Runs one server, and keeps its label, its position and its settings true."""

import re
import subprocess
import threading
import time
from contextlib import suppress

from redis import RedisError

from howdah_redis import clients, member, volume
from howdah_redis.conf import write_conf
from howdah_redis.exporter import Exporter
from howdah_redis.gate import Start, first_epoch
from howdah_redis.group import NAME, Group, Json
from howdah_redis.paths import CONFIG, SERVER
from howdah_redis.pod import Pod
from howdah_redis.sentinels import Choice, Sentinels, is_master
from howdah_redis.settings import Settings
from howdah_redis.switchover import PRIORITY, Refusal, switch_over
from howdah_redis.upstream import Upstream
from howdah_redis.writers import Writers

LOOK_EVERY_SECONDS = 0.2
# A link is down for a moment in each switchover.
LINK_PATIENCE_SECONDS = 2
# Sentinel promotes no replica whose link has been down for some ten times down-after-milliseconds.
SENTINEL_PATIENCE = 12
GATE_EVERY_SECONDS = 2
LAG_EVERY_SECONDS = 10
HUNG_AFTER_SECONDS = 60
DAMAGE = re.compile(
    rb"Bad file format reading|Error reading the RDB base|Invalid AOF manifest|Unknown command .* append only"
    rb"|Wrong RDB checksum|Internal error in RDB|append log file .* doesn't exist|truncated file is not the last"
)


class Supervisor:
    def __init__(self, pod: Pod, sentinels: Sentinels, start: Start) -> None:
        self._pod, self._sentinels, self._group = pod, sentinels, Group()
        self._exporter, self._upstream = Exporter(), Upstream()
        self._settings, self._writers = Settings(self._group, self._exporter.users), Writers()
        # The last epoch of which the Sentinels have agreed with this server, or that it was started with.
        self._epoch = start.epoch
        self._is_first = self._is_confirmed = self._was_master = self._has_synced = not start.master
        self._position = volume.position()
        self._is_on_disk = not start.master
        self._is_damaged = self._was_adrift = False
        self._linked_at = self._gate_at = self._lags_at = 0.0
        self._lags: dict[str, int] = {}
        self._answered_at = time.monotonic()
        volume.prepare()
        write_conf(self._group, self._settings.lines(self._group, start.master))
        self._server = clients.local()

    def run(self) -> int | None:
        """Gives the server's exit code, or None if it is to be started again."""
        self._publish({"state": "loading", "role": "master" if self._is_first else "replica"})
        # Sentinels learn the epoch from there.
        self._pod.await_published(3 if self._is_first else 0)
        if not self._position:
            volume.record(None, is_durable=True)
        process = subprocess.Popen([SERVER, CONFIG], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        relay = threading.Thread(target=self._relay_log, args=[process])
        relay.start()
        ending = threading.Thread(target=self._end, args=[process])
        while process.poll() is None:
            if self._pod.is_ending and not ending.ident:
                ending.start()
            self._look()
            time.sleep(LOOK_EVERY_SECONDS / (4 if self._sentinels.is_hurried else 1))
        relay.join()
        self._exporter.keep(False)
        self._pod.is_ready = False
        if self._is_damaged and not self._pod.is_ending:
            print(f"howdah: the append-only file is damaged, and is moved to {volume.DAMAGED}")
            volume.set_aside()
            return None
        self._publish({"state": "stopped"})
        self._pod.await_published(1)
        return process.returncode

    def _relay_log(self, process: subprocess.Popen[bytes]) -> None:
        for line in process.stdout or []:
            print(text := line.decode(errors="replace"), end="")
            self._upstream.note(text)
            self._is_damaged |= volume.IS_PERSISTENT and not self._pod.is_ready and bool(DAMAGE.search(line))

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        if self._was_master:
            try:
                switch_over()
            except Refusal as refusal:
                print(f"howdah: stopping with no switchover: {refusal}")
        while process.poll() is None:
            # A master first waits for its replicas. A server refuses to stop during its first write of the AOF.
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)

    def _publish(self, state: Json, role: str | None = None) -> None:
        settings = self._settings
        always = {"epoch": self._epoch, "isFirst": self._is_first or None, "address": self._group.own_address()}
        loaded = {"configVersion": settings.version, "pendingRestart": settings.pending_restart}
        more = {"settingsProblem": settings.problem, "disk": volume.disk_use()}
        self._pod.publish({**always, **loaded, **more, **state}, role)

    def _look(self) -> None:
        self._group = Group()
        self._exporter.keep(self._group.described["hasMetrics"])
        try:
            info, self._answered_at = self._server.info(), time.monotonic()
            if info["loading"]:
                self._pod.is_ready = False
                return self._publish({"state": "loading", "role": "master" if self._was_master else "replica"})
            if self._is_confirmed and self._changes_upstream(info):
                return
            self._settings.keep(self._group, self._server, self._upstream.described)
            choice = self._sentinels.latest(self._group)
            (self._as_master if info["role"] == "master" or self._upstream.described else self._as_replica)(
                info, choice
            )
        except RedisError as error:
            self._server = clients.local()
            # Sentinel closes every connection when it changes a server's role.
            if "Timeout" in str(error) or "BUSY" in str(error):
                self._pod.is_ready = False
                role = "primary" if self._was_master and self._is_confirmed else None
                state = {"state": "silent", "isHung": time.monotonic() - self._answered_at > HUNG_AFTER_SECONDS}
                self._publish({**state, "role": "master" if self._was_master else "replica"}, role)

    def _changes_upstream(self, info: Json) -> bool:
        if self._group.upstream or not self._upstream.described:
            return self._upstream.follow(self._group, self._server, info)
        self._upstream.leave(self._group, self._server, "NO", "ONE")
        # Its offsets were the other server's, and say nothing beside those of a volume with the former keys.
        self._epoch, self._is_first = self._epoch + 1, True
        return True

    def _note(self, epoch: int, offset: int, was_master: bool) -> None:
        position, last = {"epoch": epoch, "offset": offset, "wasMaster": was_master}, self._position or {}
        self._position = position
        if self._is_on_disk and position != last:
            volume.record(position, is_durable=(epoch, was_master) != (last.get("epoch"), last.get("wasMaster")))

    def _as_master(self, info: Json, choice: Choice | None) -> None:
        if not self._was_master:
            self._was_master = self._has_synced = self._is_on_disk = True
            self._pod.renew_incarnation()
            self._server.config_set("replica-priority", PRIORITY)
        if choice and self._group.server_at(choice.master) == NAME:
            # An answer from before this server was last a replica says nothing.
            self._is_confirmed |= choice.epoch > self._epoch
            self._epoch = max(self._epoch, choice.epoch)
        elif choice and choice.epoch >= self._epoch + (not self._is_confirmed):
            return self._step_down(choice)
        self._sentinels.is_hurried = not self._is_confirmed
        self._note(self._epoch + (not self._is_confirmed), info["master_repl_offset"], was_master=True)
        if time.monotonic() - self._lags_at > LAG_EVERY_SECONDS:
            self._lags, self._lags_at = member.lags_of(self._group, info), time.monotonic()
        self._pod.is_ready = True
        replicas = {"replicas": member.in_sync(self._group, info), "lags": self._lags}
        state = {"isConfirmed": self._is_confirmed, "writeRefusal": member.write_refusal(info), **replicas}
        state |= self._upstream.report(info)
        self._publish({"state": "running", "role": "master", **state}, "primary" if self._is_confirmed else None)

    def _step_down(self, choice: Choice) -> None:
        """Sentinels have replaced it. They would take many seconds to say so, and its writes would be lost."""
        self._is_first = self._is_confirmed = False
        self._publish({"state": "running", "role": "master", "isConfirmed": False})
        if is_master(self._group, choice.master):
            print(f"howdah: following {self._group.server_at(choice.master)}, which the Sentinels have promoted")
            self._has_synced = False
            self._server.config_set("replica-priority", 0)
            self._upstream.leave(self._group, self._server, *choice.master)

    def _as_replica(self, info: Json, choice: Choice | None) -> None:
        if was_master := self._was_master:
            self._is_first = self._is_confirmed = self._was_master = self._sentinels.is_hurried = False
            self._linked_at = time.monotonic()
            self._writers.close_all(self._server)
        self._writers.close_refused(self._server, info, was_master or self._pod.is_labelled_master())
        master, now = member.master_of(info), time.monotonic()
        is_linked = info["master_link_status"] == "up"
        is_same = choice and self._group.server_at(choice.master) == self._group.server_at(master)
        if choice and is_same and self._group.is_announced(choice.master) and not self._group.is_announced(master):
            self._server.replicaof(*choice.master)
        # After a full sync, the volume has the earlier data until the AOF has been written anew.
        is_rewriting = info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]
        self._is_on_disk = not info["master_sync_in_progress"] and (self._is_on_disk or is_linked and not is_rewriting)
        if is_linked:
            self._linked_at = now
            if not self._has_synced:
                self._server.config_set("replica-priority", PRIORITY)
                self._has_synced = True
            if choice and is_same:
                self._epoch = max(self._epoch, choice.epoch)
            self._note(self._epoch, info["slave_repl_offset"], was_master=False)
        is_following = self._has_synced and now - self._linked_at < LINK_PATIENCE_SECONDS
        is_adrift = not is_following and not info["master_sync_in_progress"]
        if is_adrift != self._was_adrift:
            self._was_adrift = is_adrift
            self._pod.renew_incarnation()
        if is_adrift and self._takes_over(choice):
            return
        self._pod.is_ready = self._has_synced
        state = {"state": "syncing" if info["master_sync_in_progress"] else "running", "role": "replica"}
        link = {"master": master, "follows": self._group.server_at(master) if is_following else None}
        down_after = int(self._group.described["sentinel"]["settings"]["down-after-milliseconds"]) / 1000
        is_promotable = self._has_synced and now - self._linked_at < SENTINEL_PATIENCE * down_after
        alone = {"position": self._position, "isPromotable": is_promotable} if is_adrift else {}
        self._publish({**state, **link, **alone}, "replica" if is_following else None)

    def _takes_over(self, choice: Choice | None) -> bool:
        """Sentinels promote no replica that has been without a master for long. The operator then names one."""
        if time.monotonic() - self._gate_at < GATE_EVERY_SECONDS:
            return False
        self._gate_at = time.monotonic()
        if (choice and is_master(self._group, choice.master)) or not (epoch := first_epoch(self._pod, choice)):
            return False
        self._epoch, self._is_first, self._is_confirmed = epoch, True, True
        self._server.replicaof("NO", "ONE")
        return True
