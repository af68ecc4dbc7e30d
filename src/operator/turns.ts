const TURN_EVERY_MS = 20;
const TURNS_AT_ONCE = 8;
/** So that clusters whose commands hang do not hold up the others. */
const LONGEST_TURN_MS = 2000;

/** Goes through a fleet no faster than Kubernetes answers. A turn lasts until the work that it began has ended. */
export class Turns {
  readonly #take: (key: string) => Promise<unknown>;
  #waiting = new Set<string>();
  readonly #underWay = new Set<NodeJS.Timeout>();
  #ticker?: NodeJS.Timeout;

  constructor(take: (key: string) => Promise<unknown>) {
    this.#take = take;
  }

  /** One that already waits keeps its place, unless it is urgent. */
  add(keys: string[], urgent: string[] = []): void {
    this.#waiting = new Set([...urgent, ...this.#waiting, ...keys]);
    this.#ticker ??= setInterval(() => this.#next(), TURN_EVERY_MS);
  }

  clear(): void {
    this.#waiting.clear();
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }

  #next(): void {
    const [key] = this.#waiting;
    if (key === undefined) return this.clear();
    if (this.#underWay.size >= TURNS_AT_ONCE) return;
    this.#waiting.delete(key);
    const end = (): void => {
      clearTimeout(limit);
      this.#underWay.delete(limit);
    };
    const limit = setTimeout(end, LONGEST_TURN_MS).unref();
    this.#underWay.add(limit);
    this.#take(key).then(end, end);
  }
}
