import { copyOf, hasAllOf, hasRecord, lsnOf, segmentOf, startTimeline } from './data.ts';
import { Failure } from './failure.ts';
import { firstCopy } from './import.ts';
import { SECOND, waitUntil } from './time.ts';
import { upgrade } from './upgrade.ts';

const PATIENCE_MS = 60 * SECOND;

const seconds = () => Math.floor(Date.now() / SECOND);

function* patiently(holds, failure) {
  const end = Date.now() + PATIENCE_MS;
  yield* waitUntil(() => holds() || Date.now() > end);
  if (!holds()) throw new Failure(failure);
}

function* backup({ type, record, once }, task, container) {
  const { repository } = container.world;
  const earlier = once && repository.backups.find(({ description }) => description.name === record.name);
  if (earlier) return { message: 'It was taken before', backup: earlier.description };
  const started = seconds();
  task.say('Copying');
  yield* container.work(4 * SECOND);
  const primary = container.patroni;
  if (!primary?.isPrimary || !repository.archive(primary)) throw new Failure('The backup could not be finished');
  const description = {
    id: `${repository.backups.length + 1}F`,
    type,
    started,
    finished: seconds(),
    sizeBytes: 2 ** 25,
    storedBytes: 2 ** 22,
    walFrom: segmentOf(primary.data),
    walTo: segmentOf(primary.data),
    archive: primary.data.systemID,
    dataID: record.dataID,
    name: record.name,
  };
  repository.backups.push({ description, data: copyOf(primary.data) });
  return { message: `Stored the backup ${description.id}`, backup: description };
}

function replayArchive(repository, target) {
  const data = copyOf(repository.latest());
  if (!target) return data;
  if (data.wal.at(-1).at <= target) throw new Failure('The archive ends before the target');
  return { ...data, wal: data.wal.filter(({ at }) => at <= target) };
}

/** As the image's `restore.py`. In place, it holds until the members have stopped. */
function* fill(request, task, container) {
  const { repository, closedSegments } = container.world;
  const target = Date.parse(request.target?.time ?? '');
  yield* patiently(() => !repository.isDown, 'The repository does not answer');
  const awaited = closedSegments.get(request.awaitSegment);
  if (awaited) yield* patiently(() => hasRecord(repository.latest(), awaited), 'The latest commits are not archived');
  const chosen = repository.backups.findLast(
    ({ data }) => hasAllOf(repository.latest(), data) && !(data.wal.at(-1).at > target),
  );
  if (!chosen) throw new Failure('No backup leads to the target');
  task.say(`Restoring the backup ${chosen.description.id}`);
  yield* container.work(6 * SECOND);
  replayArchive(repository, target);
  const stopped = request.hold ? yield* task.hold() : {};
  yield* container.work(2 * SECOND);
  yield* patiently(() => !repository.isDown, 'The repository does not answer');

  const data = replayArchive(repository, target);
  const isShort = !target && stopped.lsn > lsnOf(data);
  if (isShort && stopped.wasServing) throw new Failure('The commits before the instances stopped are not archived');
  startTimeline(data, Math.max(data.timeline, stopped.timeline ?? 0) + 1);
  container.volume.data = { ...data, wasPrimary: true, restoredBy: task.id };
  return {
    message: `Restored the backup ${chosen.description.id}`,
    backup: chosen.description,
    archive: request.repository.location,
    systemID: data.systemID,
    warnings: isShort ? ['The last primary had WAL that never reached the archive'] : [],
  };
}

/** Work that outlasts the command that started it, as in the image's `task.py`. */
export class Task {
  state = { phase: 'running', message: 'Starting' };
  proceedWith;
  #work;
  #isResumable;

  constructor(id, request, container) {
    const work = request.follow ? firstCopy : { backup, fill, upgrade }[request.kind];
    if (!work) throw new Error(`The model has no task ${request.kind}`);
    this.id = id;
    this.#isResumable = work === upgrade;
    this.#work = work(request, this, container);
  }

  say(message) {
    this.state = { phase: 'running', message };
  }

  *hold() {
    this.state = { ...this.state, phase: 'holding' };
    yield* waitUntil(() => this.proceedWith);
    this.say(this.state.message);
    return this.proceedWith;
  }

  interrupt() {
    this.upstream = undefined;
    if (this.#work && this.#isResumable) this.id = this.#work = undefined;
    if (this.#work) this.#end({ phase: 'failed', cause: 'Interrupted', message: 'Its container restarted' });
  }

  step() {
    try {
      const { done, value } = this.#work?.next() ?? {};
      if (done) this.#end({ phase: 'succeeded', message: value.message, result: value });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#end({ phase: 'failed', cause: 'TaskFailed', message: error.message });
    }
  }

  #end(state) {
    this.state = state;
    this.#work = undefined;
  }
}
