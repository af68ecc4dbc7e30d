"""Replays an archive onto a restored backup, and makes sure that it got as far as was asked."""

import re
import shutil
from datetime import datetime

from howdah import choice, prefetch, tablespaces, timelines, volume, wal
from howdah.archiving.batch import MOST_FILES
from howdah.catalog import PROGRESS, Catalog
from howdah.estimate import Estimate
from howdah.failure import Failure
from howdah.files import Json, read_json, write_json
from howdah.paths import UNFINISHED_DATA
from howdah.repository import Repository
from howdah.scratch import Scratch
from howdah.task import HOME, Task

IMMEDIATE = {"recovery_target": "immediate"}
NOT_REACHED = "recovery ended before configured recovery target"
TOO_EARLY = "before consistent recovery point"
NAME_BYTES = len("000000010000000000000001\n")
# A rehearsal goes on until the running cluster is no further ahead than this.
NEAR_SEGMENTS = 8
# PostgreSQL's own prefetching reads dozens of records ahead, and in an idle archive each takes a segment.
READ_AHEAD_BYTES = 2 * 2**30


def target_settings(target: Json) -> Json:
    if target.get("endOfBackup"):
        return IMMEDIATE
    given = {f"recovery_target_{kind}": target[kind] for kind in ("lsn", "xid", "name") if kind in target}
    if "time" in target:
        # Before it has started, PostgreSQL does not know what Z means.
        given["recovery_target_time"] = datetime.fromisoformat(target["time"]).isoformat(" ")
    return given and {**given, "recovery_target_inclusive": "off" if target.get("exclusive") else "on"}


class Replay:
    def __init__(
        self, repository: Repository, backup: Json, request: Json, task: Task, strays: timelines.Strays
    ) -> None:
        self._strays = strays
        self._repository, self._backup, self._request, self._task = repository, backup, request, task
        self._target = request.get("target", {})
        self._settings = target_settings(self._target)
        self._limit: str | None = None
        self._last_commit: str | None = None
        self._furthest, self._fetched_bytes = "", 0
        self._estimate = Estimate()
        (HOME / "fetched").write_text("")
        self._server = Scratch(request)
        self._control = volume.control_data(UNFINISHED_DATA)
        self._segment_bytes = int(self._control["Bytes per WAL segment"])
        self._look()

    def _look(self) -> None:
        catalog = Catalog(self._repository)
        # It speaks only of the data that the repository is now for.
        self._progress = catalog.note(PROGRESS) if self._backup["archive"] == catalog.archive_name else {}
        self._archive = catalog.archive(self._backup["archive"])
        self._timeline = choice.timeline_for(self._archive, self._backup, self._target, self._strays)
        ends = [self._backup["walTo"], self._end_of_archive()]
        # The last segments may have been lost since they were stored.
        if self._progress and wal.timeline_of(self._progress["wal"]) == self._timeline:
            ends.append(self._progress["wal"])
        self._newest = max(ends, key=lambda segment: segment[8:])

    def _end_of_archive(self) -> str:
        """A timeline that has no segment yet ends where its ancestors' part of the way does."""
        if newest := self._archive.newest(self._timeline):
            return newest
        for parent, fork in reversed(wal.forks(self._archive.history(self._timeline))):
            if newest := self._archive.newest(parent):
                return min(
                    newest, wal.segment_holding(wal.parse_lsn(fork) - self._segment_bytes, parent, self._segment_bytes)
                )
        return ""

    def end(self) -> int:
        return wal.start_of(self._fetched(), self._segment_bytes) + self._segment_bytes

    def passed_over(self) -> list[str]:
        strays = [each for each in self._strays if each > self._timeline and "timeline" not in self._target]
        return [
            f"Timeline {each} was left out, since the cluster went on without it. For its rows, give timeline: {each}"
            for each in strays
        ]

    def unfinished_end(self) -> list[str]:
        if self._settings or self._fetched()[8:] >= self._newest[8:]:
            return []
        return [
            f"The archive's unbroken WAL ends with {self._fetched()}. Later segments, up to {self._newest}, were sent "
            "ahead of one that had not arrived, and their commits are left out"
        ]

    def warnings(self) -> list[str]:
        """The latest timeline skips the stretch that an earlier restore left behind."""
        if "time" not in self._target or "timeline" in self._target:
            return []
        time, history = datetime.fromisoformat(self._target["time"]).timestamp(), self._archive.history(self._timeline)
        ends = [*(parent for parent, _ in wal.forks(history)), self._timeline]
        for parent in map(int, re.findall(r"^(\d+)\s+\S+\s+(?!no recovery target)\S", history, re.MULTILINE)):
            child = ends[ends.index(parent) + 1]
            began = self._archive.top.get(wal.history_name(child), {}).get("time", 0)
            if time < began and wal.timeline_of(self._fetched()) >= child:
                return [
                    f"An earlier restore left timeline {parent} after that time. For its rows, give timeline: {parent}"
                ]
        return []

    def _fetched(self) -> str:
        with (HOME / "fetched").open() as fetched:
            fetched.seek(self._fetched_bytes)
            while len(line := fetched.readline()) == NAME_BYTES:
                self._fetched_bytes += NAME_BYTES
                self._furthest = max(line.strip(), self._furthest, key=lambda segment: segment[8:])
        return self._furthest

    def _tell_progress(self) -> None:
        said = f"Replaying WAL: at {self._fetched() or 'the start'} of {self._newest}"
        if self._furthest:
            first, now, last = (
                wal.start_of(segment, self._segment_bytes)
                for segment in (self._backup["walFrom"], self._furthest, self._newest)
            )
            said += f", {self._estimate.at(min((now - first) / max(last - first, 1), 1))}"
        self._task.say(said)

    def _run(self, settings: Json) -> bool:
        """Tells whether it got to the target."""
        jobs = 0 if self._limit else self._request.get("jobs", 2)
        write_json(HOME / "order.json", {"repository": self._repository.described, "limit": self._limit, "jobs": jobs})
        (UNFINISHED_DATA / "recovery.signal").touch()
        is_own = self._timeline == choice.own_timeline(self._backup)
        common = {
            "restore_command": f"howdah-fetch {HOME} {prefetch.segments_ahead(jobs) // 2} %f %p",
            # So that a replay can go on after any crash.
            "fsync": "on",
            **({"recovery_prefetch": "off"} if shutil.disk_usage(UNFINISHED_DATA).free < READ_AHEAD_BYTES else {}),
            "recovery_target_timeline": "current" if is_own else self._timeline,
            "max_prepared_transactions": max(
                int(self._control["max_prepared_xacts setting"]), self._request["prepared"]
            ),
        }
        is_up = self._server.start(common | settings, self._tell_progress)
        prefetch.end()
        (HOME / "order.json").unlink()
        if failure := read_json(HOME / "failure.json"):
            raise Failure(failure["cause"], failure["message"])
        log = self._server.log()
        # A second run goes on where the first stopped, and may replay no commit.
        if commit := re.search(r"last completed transaction was at log time (.*)", log):
            self._last_commit = commit[1]
        if is_up or "shutdown at recovery target" in log:
            return True
        if tablespaces.make_missing_directory(log):
            return self._run(settings)
        if NOT_REACHED in log:
            return False
        if TOO_EARLY in log:
            raise Failure("TargetUnreachable", f"The target is before the end of the backup {self._backup['id']}")
        raise Failure(
            "ReplayFailed", f"The backup {self._backup['id']} cannot be replayed: {self._server.last_words()}"
        )

    def _check_whole(self) -> None:
        """PostgreSQL takes a missing or damaged segment for the end of the archive."""
        last = self._fetched()
        # Segments arrive out of order, but only within one batch, and only after those that progress vouches for.
        ahead = (wal.start_of(self._newest, self._segment_bytes) - self.end()) // self._segment_bytes
        was_in_flight = self._progress.get("wal", "~") <= last and ahead < MOST_FILES
        if last[8:] < self._newest[8:] and not was_in_flight:
            lsn = wal.format_lsn(wal.start_of(last, self._segment_bytes))
            raise Failure(
                "ArchiveGap",
                f"The WAL after {last} is missing or damaged, though the archive went on to {self._newest}. "
                f"Use a later backup, or a target before it, such as lsn: {lsn}",
            )

    def _to_target(self, settings: Json) -> None:
        if self._run(self._settings | settings):
            return
        self._check_whole()
        time = self._target.get("time")
        is_complete = self._progress.get("wal", "~") <= self._fetched()
        if time and is_complete and datetime.fromisoformat(time).timestamp() <= self._progress["closed"]:
            # Nothing was committed between the target and the end of the archive, so that end is the target.
            self._settings, self._limit = {}, self._fetched()
            if settings["recovery_target_action"] == "promote":
                self._run(settings)
            return
        end = f" at {choice.in_words(self._progress['closed'])}" if self._progress else ""
        raise Failure(
            "TargetUnreachable",
            f"The target was not found after the backup {self._backup['id']}. The archive ends{end} with {self._newest}"
            + (f", and its last commit was at {self._last_commit}" if self._last_commit else ""),
        )

    def until_consistent(self) -> None:
        self._run(IMMEDIATE | {"recovery_target_action": "shutdown"})

    def rehearse(self) -> None:
        """Gets as far as it can without starting a timeline, which the running cluster might then start too."""
        stop = {"recovery_target_action": "shutdown"}
        if self._settings:
            return self._to_target(stop)
        reached, behind = wal.start_of(self._backup["walFrom"], self._segment_bytes), float("inf")
        while (near_end := self._near_end()) - reached < behind:
            behind, reached = near_end - reached, near_end
            if near_end <= self._consistent_at():
                self.until_consistent()
            elif not self._run({"recovery_target_lsn": wal.format_lsn(near_end), **stop}):
                self._check_whole()
            self._look()
            if self._near_end() - reached <= NEAR_SEGMENTS * self._segment_bytes:
                return

    def _near_end(self) -> int:
        return wal.start_of(self._newest, self._segment_bytes) - self._segment_bytes

    def _consistent_at(self) -> int:
        """An earlier attempt may have come further than the backup's end."""
        replayed = volume.control_data(UNFINISHED_DATA)["Minimum recovery ending location"]
        return max(wal.parse_lsn(self._backup["endLSN"]), wal.parse_lsn(replayed))

    def finish(self, keep_wal: bool, used_timeline: int) -> str:
        """Opens the data on a timeline of its own, and says how far it got."""
        if self._request.get("hold") and not self._settings and not self._limit:
            self._look()
        # PostgreSQL takes the first timeline that has no history file.
        used = max([*self._archive.timelines(), used_timeline])
        taken = [UNFINISHED_DATA / "pg_wal" / wal.history_name(each) for each in range(self._timeline + 1, used + 1)]
        for file in taken:
            file.touch()
        try:
            # With no command, the new timeline's WAL waits for the cluster's own archiver.
            self._to_target({"recovery_target_action": "promote", "archive_mode": "on" if keep_wal else "off"})
            if not self._settings:
                self._check_whole()
        finally:
            self._server.stop()
        for file in taken:
            file.unlink()
        return f"up to the commit at {self._last_commit}" if self._last_commit else "as it was at its end"
