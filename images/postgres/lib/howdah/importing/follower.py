"""Runs on the primary for as long as an import follows. Each round finds its place from the state in the database."""

import time
from contextlib import suppress

from howdah.failure import Failure
from howdah.files import Json, read_json
from howdah.importing import carry_over, cleanup, connections, cut_over, publisher, subscriber, way_back, worker
from howdah.importing.preparation import Preparation, timeline_of
from howdah.importing.server import Server, listed, own_server, source_server
from howdah.importing.state import HOME, State, load, save
from howdah.importing.stream import Stream, attach, slot_lost

ROUND_SECONDS = 3
# For how long a source that does not answer holds up the end of the import.
PATIENCE_SECONDS = 60
# The first verification waits until the copy is this close.
CAUGHT_UP_BYTES = 16 * 2**20
VERIFY_AGAIN_SECONDS = 60
MOST_LISTED = 50
BY_ITSELF = {"id": "", "kind": "verify"}


class Follower:
    def __init__(self) -> None:
        self._own = own_server()
        self._source: Server | None = None
        self._login: Json = {}
        self._state: State | None = None
        self._streams: list[Stream] = []
        self._progress: list[Json] = []
        self._preparation: Preparation | None = None
        self._why_undone = "The cut-over was interrupted"
        self._ending_since: float | None = None
        self._verify_after = 0.0
        self._revisions: list[int] = []
        self._next_reopen_sql: str | None = None

    def _source_for(self, request: Json) -> Server:
        """The last login stays in use if the Secret has gone."""
        login = request.get("connection", self._login)
        if not login:
            raise Failure("BadSecret", "The Secret with the source's login is missing")
        if not self._source or login != self._login:
            if self._source:
                self._source.close()
            self._source, self._login, self._streams = source_server(login), login, []
        return self._source

    def _stop_preparing(self) -> None:
        if self._preparation:
            self._preparation.stop()
        self._preparation = None

    def _keep(self, source: Server, state: State) -> None:
        if not self._streams:
            self._streams = [Stream(source, self._own, state, database) for database in state.databases]
        if not state.is_open:
            attach(source, self._own, state)
        sender = self._own if state.is_open else source
        slots = publisher.slots_of(sender, state.databases[0], state.name)
        for stream in self._streams:
            stream.state = state
            if slots.get(state.slot(stream.database), {"isLost": True})["isLost"]:
                raise slot_lost(sender, stream.database)
            stream.keep_tables()
        self._progress = [stream.progress(slots) for stream in self._streams]

    def _is_verification_due(self, state: State) -> bool:
        is_close = all(
            each["isStreaming"] and each["lagBytes"] < CAUGHT_UP_BYTES and each["tables"] == each["tablesCopied"]
            for each in self._progress
        )
        is_alike = not any(stream.changes for stream in self._streams)
        is_verified = (state.verification or {}).get("timeline") == timeline_of(self._own)
        return is_close and is_alike and not is_verified and not state.is_open and time.monotonic() > self._verify_after

    def _conclude(self, source: Server, state: State, done: Preparation) -> str:
        """Gives the message of a verification that has passed."""
        if done.failure or not done.verification:
            raise done.failure or Failure("Interrupted", "It was stopped")
        for stream in self._streams:
            stream.compare_schemas()
        if [stream.revision for stream in self._streams] != self._revisions:
            raise Failure("Refused", "Refused: the schema changed while the tables were compared")
        state.verification = done.verification
        differing = listed(done.verification["differing"])
        if differing and done.task.get("recopy"):
            # Whatever is not published, and is on both sides, is copied anew.
            for database, tables in done.differing.items():
                publisher.alter_publication(source, database, state.name, "DROP", tables)
            state.verification = None
            return f"These tables differ, and are being copied again: {differing}"
        if differing:
            lead = "Refused: these" if done.task["kind"] == "cutover" else "These"
            raise Failure("Refused", f"{lead} tables differ: {differing}")
        return f"All {done.verification['tables']} tables have the same rows on both sides"

    def _advance(self, source: Server, state: State, task: Json, known_sql: str | None) -> None:
        if not self._preparation:
            cut_over.check_complete(self._streams)
            self._revisions = [stream.revision for stream in self._streams]
            self._preparation = Preparation(source, self._own, state, task)
            self._preparation.start()
        if task["kind"] == "cutover":
            self._next_reopen_sql = connections.source_scripts(source, state, "reverse" in task)[1]
        # The source is not closed until status says how to open it, in case this cluster is then lost.
        if self._preparation.is_alive() or (task["kind"] == "cutover" and known_sql != self._next_reopen_sql):
            return
        done, self._preparation = self._preparation, None
        message = self._conclude(source, state, done)
        if task["kind"] == "cutover":
            self._tell({"id": task["id"], "phase": "running", "message": "Stopping the writes on the source"})
            return cut_over.cut_over(source, self._own, state, self._streams, task)
        state.result = {"id": task["id"], "phase": "succeeded", "message": message} if task["id"] else state.result
        save(self._own, state)

    def _work_on(self, source: Server, state: State, request: Json) -> None:
        task, self._next_reopen_sql = request.get("task"), None
        if not task or task["id"] == (state.result or {}).get("id"):
            is_under_way = self._preparation and self._preparation.task == BY_ITSELF
            task = BY_ITSELF if is_under_way or self._is_verification_due(state) else None
        if self._preparation and self._preparation.task != task:
            self._stop_preparing()
        if not task:
            return
        try:
            self._advance(source, state, task, request.get("reopenSQL"))
        except Failure as failure:
            if state.stage in ("closing", "decided", "opened"):
                self._why_undone = str(failure).replace("Refused: i", "I")
                return
            self._fail(state, task, failure)

    def _fail(self, state: State, task: Json, failure: Failure) -> None:
        self._stop_preparing()
        if task["id"]:
            state.result = {"id": task["id"], "phase": "failed", "message": str(failure)}
        elif failure.cause != "Refused":
            self._verify_after = time.monotonic() + VERIFY_AGAIN_SECONDS
        save(self._own, state)

    def _finish_cut_over(self, source: Server, state: State) -> None:
        cleanup.stop_following(self._own, state)
        if not state.is_reversed:
            cleanup.clear_source(source, state.prefix, cleanup.system_of(self._own), state)
            return cleanup.end_here(self._own, state)
        cleanup.drop_own_slots(source, state.databases[0], state.name, cleanup.system_of(self._own))
        for database in state.databases:
            publisher.drop_publications(source, database, state.name)
        way_back.start(source, state)
        state.stage, state.verification, self._streams = "reversing", None, []
        save(self._own, state)

    def _end(self, source: Server, state: State) -> None:
        """The import is given up, or the way back is. Whichever side receives gets the last that it can."""
        self._stop_preparing()
        sender, receiver = (self._own, source) if state.is_open else (source, self._own)
        warnings = []
        source.connection(state.databases[0])
        try:
            subscriber.catch_up(sender, receiver, state.name, state.databases, cleanup.patience(receiver, state))
        except Failure as failure:
            warnings.append(str(failure))
        for database in state.databases:
            try:
                carry_over.sequences(sender, receiver, database)
            except Failure as failure:
                warnings.append(f"The sequences of {database} were not carried over. {failure}")
        cleanup.stop_following(self._own, state)
        cleanup.clear_source(source, state.prefix, cleanup.system_of(self._own), state)
        cleanup.end_here(self._own, state, *warnings)

    def _step(self, request: Json, state: State) -> None:
        if state.stage == "decided":
            return cut_over.open_own(self._own, state)
        source = self._source_for(request)
        if state.stage == "closing":
            cut_over.undo(source, self._own, state, self._why_undone)
            self._why_undone = "The cut-over was interrupted"
        elif state.stage == "opened":
            self._finish_cut_over(source, state)
        elif request.get("end"):
            self._end(source, state)
        else:
            self._keep(source, state)
            self._work_on(source, state, request)

    def _after_failure(self, request: Json, state: State, failure: Failure) -> None:
        if state.stage == "following" and self._source:
            with suppress(Failure):
                for database in state.databases:
                    publisher.unpublish_keyless(self._source, database, state.name)
        task, is_preparing = request.get("task"), self._preparation and self._preparation.is_alive()
        if task and task["id"] != (state.result or {}).get("id") and not is_preparing:
            self._fail(state, task, failure)
        if not request.get("end") and (state.stage != "opened" or state.is_reversed):
            return
        self._ending_since = self._ending_since or time.monotonic()
        if time.monotonic() - self._ending_since >= PATIENCE_SECONDS:
            stale = (
                [] if state.is_open else ["The sequences were not carried over, and may give values that are in use"]
            )
            state.is_left_on_source = True
            cleanup.end_here(self._own, state, str(failure), *stale)

    def _tell(self, task: Json | None = None, failure: Failure | None = None) -> None:
        if not (state := self._state):
            return worker.tell({"stage": "ended", "at": time.time()})
        preparation, is_flowing = self._preparation, state.stage in ("following", "reversing")
        if not task and preparation and preparation.task["id"]:
            task = {"id": preparation.task["id"], "phase": "running", "message": preparation.message}
        changes = [f"In {stream.database}, {change}" for stream in self._streams for change in stream.changes]
        verification = state.verification and {
            **state.verification,
            "differing": state.verification["differing"][:MOST_LISTED],
        }
        worker.tell(
            {
                "stage": state.stage,
                "at": time.time(),
                "prefix": state.prefix,
                "databases": self._progress if state.stage != "ended" else None,
                "schemaChanges": changes[:MOST_LISTED] if is_flowing else None,
                "verification": verification,
                "verifying": preparation and preparation.message,
                "task": task or (state.result if "phase" in (state.result or {}) else None),
                "reopenSQL": state.reopen_sql or (self._next_reopen_sql if task else None),
                "isLeftOnSource": state.is_left_on_source,
                "warnings": state.warnings,
                "problem": failure and failure.described(),
            }
        )

    def _round(self, request: Json) -> bool:
        """Tells whether the next round is due at once."""
        state = self._state = load(self._own)
        if not state or state.stage == "ended":
            self._tell()
            return False
        stage, failure = state.stage, None
        try:
            self._step(request, state)
        except Exception as error:
            failure = error if isinstance(error, Failure) else Failure("ImportFailed", repr(error))
            if state := load(self._own):
                self._after_failure(request, state, failure)
        # What is told is what a standby has, and not what a step that failed had meant to write.
        self._state = load(self._own)
        self._tell(failure=failure)
        return not failure and bool(self._state and self._state.stage != stage)

    def _wait(self, request: Json) -> None:
        end, preparation = time.monotonic() + ROUND_SECONDS, self._preparation
        awaited = preparation if preparation and preparation.is_alive() else None
        while time.monotonic() < end and read_json(worker.REQUEST) == request and (not awaited or awaited.is_alive()):
            time.sleep(0.05)

    def _is_primary(self) -> bool:
        with suppress(Failure):
            return not self._own.value(HOME, "SELECT pg_is_in_recovery()")
        return False

    def run(self) -> None:
        while read_json(worker.REPORT).get("stage") != "ended":
            request, is_due = read_json(worker.REQUEST), False
            if self._is_primary():
                # Only this cluster's own server fails here, and the next round finds out why.
                with suppress(Failure):
                    is_due = self._round(request)
            else:
                # What was asked for may have been done elsewhere by the time that this is the primary again.
                self._stop_preparing()
                self._own.close()
                worker.REPORT.unlink(missing_ok=True)
                worker.REQUEST.unlink(missing_ok=True)
                request = {}
            if not is_due:
                self._wait(request)
