"""Under load, each member would write its record in every loop, only to say how far it has come in the WAL.

They do that less often, and all at the same moment, so that the difference between two of them is a real lag.
"""

import threading
import time
import zlib

from patroni.ha import Ha

from howdah.files import Json

EVERY_SECONDS = 15
POSITION = "xlog_location"
# A change of these comes with the position that it happened at.
STANDING: tuple[str, ...] = ("state", "role", "timeline", "replication_state", "pause")
initialize = Ha.__init__


class Pacer:
    def __init__(self, ha: Ha) -> None:
        self._ha = ha
        self._last: Json = {}
        self._period = 0.0
        self._timer: threading.Timer | None = None

    def paced(self, record: Json) -> Json:
        # By the system identifier, or a whole fleet would write at the same moment.
        offset = zlib.crc32(str(self._ha.cluster.initialize).encode()) / 1000
        period, into = divmod(time.time() + offset, EVERY_SECONDS)
        may_wait = (
            period == self._period
            and POSITION in record.keys() & self._last.keys()
            and all(record.get(name) == self._last.get(name) for name in STANDING)
            # With no leader, the positions tell who may be promoted.
            and not self._ha.cluster.is_unlocked()
        )
        if may_wait and record[POSITION] != self._last[POSITION]:
            if not (self._timer and self._timer.is_alive()):
                self._timer = threading.Timer(EVERY_SECONDS - into + 0.01, self._ha.wakeup)
                self._timer.daemon = True
                self._timer.start()
            return record | {POSITION: self._last[POSITION]}
        self._last, self._period = record, period
        return record


def initialize_with_pacer(ha: Ha, *arguments: object) -> None:
    initialize(ha, *arguments)
    pacer, touch_member = Pacer(ha), ha.dcs.touch_member
    ha.dcs.touch_member = lambda data: touch_member(pacer.paced(data))


Ha.__init__ = initialize_with_pacer
