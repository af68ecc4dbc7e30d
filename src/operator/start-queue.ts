import { CommandLoad } from './command-load.ts';

const START_EVERY_MS = 20;
const LONGEST_START_MS = 2000;

/** Goes through a fleet no faster than Kubernetes answers. Eight clusters start at a time, each until its first commands have ended. */
export class StartQueue {
  readonly #take: (key: string) => Promise<unknown>;
  #waiting = new Set<string>();
  readonly #underWay = new CommandLoad(LONGEST_START_MS);
  #ticker?: NodeJS.Timeout;

  constructor(take: (key: string) => Promise<unknown>) {
    this.#take = take;
  }

  /** One that already waits keeps its place, unless it is urgent. */
  add(keys: string[], urgent: string[] = []): void {
    this.#waiting = new Set([...urgent, ...this.#waiting, ...keys]);
    this.#ticker ??= setInterval(() => this.#next(), START_EVERY_MS);
  }

  clear(): void {
    this.#waiting.clear();
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }

  #next(): void {
    const [key] = this.#waiting;
    if (key === undefined) return this.clear();
    if (this.#underWay.isBusy) return;
    this.#waiting.delete(key);
    this.#underWay.count(this.#take(key)).catch(() => undefined);
  }
}
