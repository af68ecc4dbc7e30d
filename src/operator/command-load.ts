const BUSY_FROM = 8;

/** What is under way for all clusters. It piles up when Kubernetes, or the operator, falls behind. */
export class CommandLoad {
  readonly #underWay = new Set<NodeJS.Timeout>();
  readonly #countsForMs: number;

  /** What takes longer counts no more, so that clusters whose commands hang do not hold up the others. */
  constructor(countsForMs: number) {
    this.#countsForMs = countsForMs;
  }

  get isBusy(): boolean {
    return this.#underWay.size >= BUSY_FROM;
  }

  count<T>(work: Promise<T>): Promise<T> {
    const end = (): void => {
      clearTimeout(limit);
      this.#underWay.delete(limit);
    };
    const limit = setTimeout(end, this.#countsForMs).unref();
    this.#underWay.add(limit);
    return work.finally(end);
  }
}
