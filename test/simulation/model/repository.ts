import { copyOf, hasAllOf, segmentOf } from './data.ts';
import { SECOND } from './time.ts';

const ARCHIVE_EVERY_MS = 30 * SECOND;

/** One pgBackRest repository. */
export class Repository {
  /** Each with the data that it stored. */
  backups = [];
  /** The WAL that has arrived, as a copy of the data for each timeline. */
  timelines = new Map();
  /** A timeline for which two different histories were sent. */
  forkedTimeline;
  progress;
  #world;

  constructor(world) {
    this.#world = world;
  }

  get isDown() {
    return this.#world.suffers('the repository is down');
  }

  step() {
    if (Date.now() - (this.progress?.closed ?? 0) * SECOND < ARCHIVE_EVERY_MS) return;
    for (const primary of this.#world.primaries()) this.archive(primary);
  }

  /** Closes the primary's segment, and sends it. Tells whether it arrived. */
  archive({ container, data }) {
    if (this.isDown || !container.remotes || this.#world.suffers('the archiver is stuck')) return false;
    // Each system identifier has an archive of its own.
    if (this.latest()?.systemID !== data.systemID) this.timelines.clear();
    const known = this.timelines.get(data.timeline);
    if (known && !hasAllOf(data, known)) this.forkedTimeline = data.timeline;
    this.timelines.set(data.timeline, copyOf(data));
    this.progress = { wal: segmentOf(data), closed: Math.floor(Date.now() / SECOND) };
    return true;
  }

  latest() {
    return this.timelines.get(Math.max(...this.timelines.keys()));
  }

  /** As `howdah-pgbackrest survey` tells it. */
  survey() {
    if (this.isDown) return { dropped: 0, problem: { cause: 'RepositoryUnreachable', message: 'It does not answer' } };
    const backups = this.backups.map(({ description }) => description);
    const timelines = [...this.timelines.keys()];
    return { dropped: 0, contents: { backups, timelines, gaps: [], progress: this.progress } };
  }
}
