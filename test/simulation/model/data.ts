// A data directory is its WAL: a list of records, some of which hold a row or a password. Copies share their records.

const FIRST_LSN = 0x3000000;
const RECORD_BYTES = 0x1000;

export const lsnAfter = (records) => FIRST_LSN + records * RECORD_BYTES;
export const lsnOf = ({ wal }) => lsnAfter(wal.length);
export const formatLSN = (lsn) => `0/${lsn.toString(16).toUpperCase()}`;
export const segmentOf = ({ timeline, wal }) =>
  [timeline, 0, wal.length].map((part) => part.toString(16).toUpperCase().padStart(8, '0')).join('');

export function append(data, content = {}) {
  const record = { ...content, at: Date.now(), position: data.wal.length };
  data.wal.push(record);
  return record;
}

export function initdb(systemID, version) {
  const data = { systemID, version, timeline: 1, history: {}, wal: [], wasPrimary: true };
  append(data);
  return data;
}

export const copyOf = (data) => ({ ...data, wal: [...data.wal] });

/** Whoever has a record has all that came before it. */
export const hasRecord = (data, record) => data?.wal[record.position] === record;
export const hasAllOf = (data, other) => hasRecord(data, other.wal.at(-1));
export const rowsOf = (data) => data.wal.flatMap(({ row }) => row ?? []);

export function startTimeline(data, timeline) {
  data.history = { ...data.history, [data.timeline]: formatLSN(lsnOf(data)) };
  data.timeline = timeline;
  append(data);
}

export function replay(data, from) {
  data.wal.push(...from.wal.slice(data.wal.length));
  Object.assign(data, { timeline: from.timeline, history: from.history });
}

export function rewind(data, onto) {
  data.wal = data.wal.filter((record) => hasRecord(onto, record));
}

/** As the image's `volume.py` tells it. */
export function reportOn(data) {
  if (!data) return { holds: 'nothing' };
  if (data.isCorrupt) return { holds: 'unreadable' };
  const { systemID, version, timeline, wasPrimary, wal } = data;
  return { holds: 'data', version, systemID, timeline, wasPrimary, lsn: formatLSN(lsnAfter(wal.length - 1)) };
}
