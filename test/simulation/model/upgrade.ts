import { copyOf, formatLSN, lsnOf } from './data.ts';
import { Failure } from './failure.ts';
import { SECOND, sleep } from './time.ts';

/** As the image's `upgrading` package. */
export function* upgrade(request, task, container) {
  const { world, volume } = container;
  if (volume.data) return { message: 'It was upgraded before' };
  if (!volume.hasPrograms) throw new Failure('The old programs are missing');
  yield* container.work(4 * SECOND);
  const systemID = world.newSystemID();
  let checked;
  while (!request.isRehearsal && !task.proceedWith?.lastRecord) {
    const [primary] = world.primaries();
    if (primary) Object.assign(task, { upstream: primary, copy: copyOf(primary.data) });
    const round = task.proceedWith?.round ?? request.round;
    const obstacles = world.suffers('a table is in the way') ? ['The table old has a column of type regproc'] : [];
    if (round !== checked) yield* container.work(SECOND);
    checked = round;
    task.state = { phase: 'holding', message: '', result: { systemID, round, obstacles } };
    yield;
  }
  task.say('Running pg_upgrade');
  yield* container.work(4 * SECOND);
  if (request.isRehearsal) return { message: 'Upgraded a copy', convertSeconds: 4 };
  if (world.suffers('pg_upgrade fails')) throw new Failure('pg_upgrade says: could not link a file');
  if (formatLSN(lsnOf(task.copy)) !== task.proceedWith.lastRecord) throw new Failure('The copy is behind');
  const isCorrupt = world.suffers('the new version does not start');
  volume.data = { ...task.copy, systemID, version: container.version, timeline: 1, history: {}, isCorrupt };
  return { message: 'Upgraded the copy', systemID };
}

const copiesOf = (member) =>
  [...member.world.containers.values()].flatMap(({ task }) => (task?.upstream === member ? task : []));

export const readersOf = (member) => ({ copyLag: copiesOf(member).length > 0 ? 0 : null, slots: [] });

/** `pg_ctl stop`, and then `pg_controldata`. */
export function* shutDown({ patroni, volume }, wrote) {
  if (patroni?.isPrimary) {
    patroni.stopByHand();
    for (const task of copiesOf(patroni)) task.copy = copyOf(volume.data);
    volume.data.stoppedAt = Date.now();
    wrote('shut PostgreSQL down');
    yield* sleep(SECOND / 4);
  }
  const state = volume.data.wasPrimary && patroni?.isStoppedByHand ? 'shut down' : 'in production';
  return `Database cluster state: ${state}\nLatest checkpoint location: ${formatLSN(lsnOf(volume.data))}\n`;
}
