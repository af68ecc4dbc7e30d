const AT_ONCE = 8;
/** What takes longer counts no more, so that clusters whose commands hang do not hold up the others. */
const LONGEST_START_MS = 2000;

/** Goes through a fleet no faster than Kubernetes answers. A cluster's turn lasts until its first commands have ended. */
export class StartQueue {
  readonly #take: (key: string) => Promise<unknown>;
  #waiting = new Set<string>();
  readonly #underWay = new Set<NodeJS.Timeout>();
  #next?: NodeJS.Timeout;

  constructor(take: (key: string) => Promise<unknown>) {
    this.#take = take;
  }

  /** One that already waits keeps its place, unless it is urgent. */
  add(keys: string[], urgent: string[] = []): void {
    this.#waiting = new Set([...urgent, ...this.#waiting, ...keys]);
    this.#goOn();
  }

  clear(): void {
    this.#waiting.clear();
  }

  /** By a timer, so that the watches and the Lease are read in between. */
  #goOn(): void {
    if (this.#next) return;
    this.#next = setTimeout(() => {
      this.#next = undefined;
      for (const key of this.#waiting) {
        if (this.#underWay.size >= AT_ONCE) return;
        this.#waiting.delete(key);
        this.#begin(key);
      }
    });
  }

  #begin(key: string): void {
    const end = (): void => {
      clearTimeout(limit);
      if (this.#underWay.delete(limit)) this.#goOn();
    };
    const limit = setTimeout(end, LONGEST_START_MS).unref();
    this.#underWay.add(limit);
    this.#take(key).then(end, end);
  }
}
