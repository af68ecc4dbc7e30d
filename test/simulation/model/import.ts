import { SECOND } from '../../../src/lib/time.ts';
import { append, initdb } from './data.ts';
import { Failure } from './failure.ts';

// As the image's `importing`. Its state is in the WAL, and the source is only whether it is open and has slots.

const UNREACHABLE = { cause: 'SourceRefuses', message: 'On the source: Connection refused' };
const DATABASES = [{ name: 'shop', slot: 'shop_0', isStreaming: true, tables: 1, tablesCopied: 1, lagBytes: 0 }];

export const importOf = (data) => data?.wal.findLast((record) => record.import)?.import;

export function* firstCopy({ follow, hold }, task, container) {
  const { world, volume } = container;
  if (world.suffers('the source is down')) throw new Failure(UNREACHABLE.message);
  world.source.hasSlots = true;
  task.say('Loading the database shop');
  yield* container.work(20 * SECOND);
  if (hold) yield* task.hold();
  volume.data = { ...initdb(world.newSystemID(), container.version), restoredBy: task.id };
  append(volume.data, { import: { stage: 'following', prefix: follow.prefix } });
  return { message: 'Loaded shop', systemID: volume.data.systemID };
}

function* round(container, state) {
  const { world, volume, importRequest } = container;
  const [{ source }, { task, end }] = [world, importRequest];
  const save = (changes) => append(volume.data, { import: { ...importOf(volume.data), ...changes } });
  const told = (phase, message) => ({ task: { id: task.id, phase, message } });
  if (state.stage === 'opened' || end) {
    source.hasSlots = false;
    save({ stage: 'ended' });
  } else if (state.stage === 'closing') {
    source.isOpen = true;
    save({ stage: 'following', task: { ...state.task, phase: 'failed', message: 'It was interrupted' } });
  } else if (task && task.id !== state.task?.id) {
    if (task.kind === 'verify') return save(told('succeeded', 'The tables are the same'));
    save({ stage: 'closing', ...told('running', 'Stopping the writes') });
    source.isOpen = false;
    yield* container.work(3 * SECOND);
    if (container.patroni?.isPrimary) save({ stage: 'opened', ...told('succeeded', 'This cluster takes the writes') });
  }
}

function* follower(container) {
  for (;;) {
    const state = importOf(container.volume.data);
    const mayWork = container.patroni?.isPrimary && !container.world.suffers('the source is down');
    if (mayWork && state && state.stage !== 'ended') yield* round(container, state);
    yield* container.work(SECOND);
  }
}

export function askImport({ container, args: [verb], stdin, wrote }) {
  const { world, volume } = container;
  const problem = world.suffers('the source is down') ? UNREACHABLE : undefined;
  if (verb === 'show') return { stage: 'copying', databases: DATABASES };
  if (verb === 'drop') {
    container.follower = undefined;
    if (!container.patroni) container.task?.interrupt();
    if (!problem && world.source.hasSlots) wrote('drop the slots');
    if (!problem) world.source.hasSlots = false;
    return { problem };
  }
  if (!container.follower || stdin !== JSON.stringify(container.importRequest))
    wrote(`ask the import to ${JSON.parse(stdin).task?.kind ?? 'follow'}`);
  container.importRequest = JSON.parse(stdin);
  container.follower ??= follower(container);
  return { stage: 'ended', ...importOf(volume.data), databases: DATABASES, problem };
}
