import type { Entry } from './views.ts';

export type Ending = Pick<Entry, 'result' | 'error'>;

/** So many entries are kept for links, for each that the list has room for. */
const UNLISTED_SHARE = 0.25;

/** Numbers in a reason, such as a lag, change without making it another reason. */
export const gistOf = (text = ''): string => text.replace(/\b(?<!-)\d+(\.\d+)?/g, '#');

const isRepeatOf = (a: Entry, b: Entry): boolean =>
  a.kind === b.kind &&
  a.title === b.title &&
  a.result === b.result &&
  gistOf(a.detail) === gistOf(b.detail) &&
  gistOf(a.error) === gistOf(b.error);

/** A bounded list, oldest first. An entry is replaced and never changed, so that a stream can compare by identity. */
export class Timeline {
  entries: Entry[] = [];
  readonly #capacity: () => number;
  /** Entries that have left the list, and that a link may still name. */
  readonly #unlisted: Entry[] = [];
  /** The ids of the entries that have been asked for, and so may have been shared. */
  readonly #linked = new Set<number>();
  #lastID = 0;

  constructor(capacity: () => number) {
    this.#capacity = capacity;
  }

  add(entry: Omit<Entry, 'id'>): number {
    // Ids follow the clock, so that a shared link never names another moment after a restart.
    this.#lastID = Math.max(this.#lastID + 1, entry.at);
    this.entries.push({ ...entry, id: this.#lastID });
    while (this.entries.length > this.#capacity()) {
      const [dropped] = this.entries.splice(this.#leastMissed(), 1);
      if (dropped && this.#linked.has(dropped.id)) this.#keepUnlisted(dropped);
    }
    return this.#lastID;
  }

  /** The entry that a link names. From now on it is kept in preference to those that nobody has asked for. */
  linkTo(id: number): Entry | undefined {
    const entry = [...this.entries, ...this.#unlisted].find((each) => each.id === id);
    if (entry) this.#linked.add(id);
    return entry;
  }

  /** Something that only happens again takes the place of its last time, and so pushes nothing out. */
  end(id: number | undefined, at: number, ending: Ending = {}): void {
    const index = this.entries.findLastIndex((entry) => entry.id === id);
    const open = this.entries[index];
    if (!open) return;
    const ended = { ...open, ...ending, durationMs: at - open.at };
    const earlier = this.entries.findLast(
      (other) => other.id < open.id && (other.kind === 'transition' || isRepeatOf(other, ended)),
    );
    this.entries[index] = ended;
    if (!earlier || earlier.kind === 'transition') return;
    ended.times = (earlier.times ?? 1) + 1;
    this.entries.splice(this.entries.indexOf(earlier), 1);
    this.#keepUnlisted(earlier);
  }

  #keepUnlisted(entry: Entry): void {
    this.#unlisted.push(entry);
    while (this.#unlisted.length > this.#capacity() * UNLISTED_SHARE) {
      const oldestUnlinked = this.#unlisted.findIndex(({ id }) => !this.#linked.has(id));
      const [dropped] = this.#unlisted.splice(Math.max(oldestUnlinked, 0), 1);
      if (dropped) this.#linked.delete(dropped.id);
    }
  }

  /** The oldest, but transitions may keep half of the room to themselves. */
  #leastMissed(): number {
    const transitions = this.entries.filter(({ kind }) => kind === 'transition').length;
    return transitions * 2 > this.entries.length ? 0 : this.entries.findIndex(({ kind }) => kind !== 'transition');
  }
}
