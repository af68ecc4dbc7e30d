import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { type ClusterSnapshot, membersOf, summaryOf } from './describe.ts';
import { Recorder } from './recorder.ts';
import type { ClusterRow, ClusterView, Entry, Summary } from './views.ts';

/** Clusters share this many timeline entries, within the bounds for each. */
const ENTRIES = { inAll: 25_000, atLeast: 25, atMost: 200 };

const CRASHED: Omit<Summary, 'state'> = {
  step: 'Its machine crashed, and will start again',
  problem: { cause: 'MachineCrashed', stalled: false },
};

const UNREADABLE: Omit<Summary, 'state'> = {
  step: 'Its machine cannot start, since a watch on Kubernetes does not work. The database itself may be well',
  problem: { cause: 'Blind', stalled: false },
};

interface Tracked {
  uid: string;
  recorder: Recorder;
  /** What was last served, and the snapshot that it was made from. */
  served?: { snapshot: ClusterSnapshot; hasCrashed: boolean; row: ClusterRow; view?: ClusterView };
}

function rowOf(key: string, snapshot: ClusterSnapshot, { since, hasCrashed }: Recorder): ClusterRow {
  const { context } = snapshot;
  const [namespace = '', name = ''] = key.split('/');
  const members = membersOf(context);
  const lags = members.flatMap(({ lagBytes }) => lagBytes ?? []);
  return {
    namespace,
    name,
    ...(hasCrashed ? { state: context.state, ...CRASHED } : summaryOf(context)),
    since: since.at,
    sinceStart: since.isStart,
    primary: members.find(({ role }) => role === 'primary')?.name,
    ready: members.filter(({ ready }) => ready).length,
    instances: members.length,
    lagBytes: lags.length > 0 ? Math.max(...lags) : undefined,
  };
}

/** Every cluster's recorder, by `NAMESPACE/NAME`. Views are only made when somebody asks. */
export class Fleet {
  readonly #tracked = new Map<string, Tracked>();
  /** Clusters that have no machine to show, since it could not be started. */
  readonly #unstarted = new Map<string, ClusterRow>();
  readonly #log: Logger;
  #hasWarned = false;

  constructor(log: Logger) {
    this.#log = log;
  }

  /** A timeline outlives a crash of its machine, but not its cluster. */
  recorderFor(key: string, uid: string): Recorder {
    const known = this.#tracked.get(key);
    if (known?.uid === uid) return known.recorder;
    const recorder = new Recorder(this.#capacity, this.onError);
    this.#tracked.set(key, { uid, recorder });
    return recorder;
  }

  crashed(key: string): void {
    this.#tracked.get(key)?.recorder.crashed();
    this.#notStarted(key, CRASHED);
  }

  unreadable(key: string): void {
    this.#notStarted(key, UNREADABLE);
  }

  forget(key: string): void {
    this.#tracked.delete(key);
    this.#unstarted.delete(key);
  }

  clear(): void {
    this.#tracked.clear();
    this.#unstarted.clear();
  }

  /** A row that has not changed is the same object as before. */
  rows(): Map<string, ClusterRow> {
    const rows = new Map(this.#unstarted);
    for (const [key, tracked] of this.#tracked) {
      const row = this.#refresh(key, tracked)?.row;
      if (row) rows.set(key, row);
    }
    return rows;
  }

  cluster(key: string): { view: ClusterView; timeline: Entry[] } | undefined {
    const tracked = this.#tracked.get(key);
    const served = tracked && this.#refresh(key, tracked);
    if (!tracked || !served) return undefined;
    const moment = served.view ? undefined : tracked.recorder.moment();
    if (moment) served.view = { ...served.row, moment: served.hasCrashed ? { ...moment, ...CRASHED } : moment };
    return served.view && { view: served.view, timeline: tracked.recorder.timeline.entries };
  }

  linkedEntry(key: string, id: number): Entry | undefined {
    return this.#tracked.get(key)?.recorder.timeline.linkTo(id);
  }

  /** An error here would come again at every observation, so only the first is a warning. */
  readonly onError = (error: unknown): void => {
    this.#log[this.#hasWarned ? 'debug' : 'warn']({ err: error }, 'The visualizer failed. No cluster is affected');
    this.#hasWarned = true;
  };

  readonly #capacity = (): number =>
    Math.min(Math.max(Math.floor(ENTRIES.inAll / this.#tracked.size), ENTRIES.atLeast), ENTRIES.atMost);

  #notStarted(key: string, summary: Omit<Summary, 'state'>): void {
    if (this.#unstarted.get(key)?.step === summary.step) return;
    const [namespace = '', name = ''] = key.split('/');
    this.#unstarted.set(key, {
      namespace,
      name,
      state: 'Failed',
      ...summary,
      since: Date.now(),
      sinceStart: true,
      ready: 0,
      instances: 0,
    });
  }

  #refresh(key: string, tracked: Tracked): Tracked['served'] {
    const { recorder, served } = tracked;
    const [snapshot, hasCrashed] = [recorder.actor?.getSnapshot(), recorder.hasCrashed];
    if (!snapshot || (snapshot === served?.snapshot && hasCrashed === served.hasCrashed)) return served;
    try {
      const row = rowOf(key, snapshot, recorder);
      tracked.served = { snapshot, hasCrashed, row: served && isDeepStrictEqual(row, served.row) ? served.row : row };
    } catch (error) {
      this.onError(error);
    }
    return tracked.served;
  }
}
