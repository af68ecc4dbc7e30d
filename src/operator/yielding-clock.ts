/** What waits this long or longer can bear to be a little late. */
const PATIENT_MS = 1000;
const SLICE_MS = 10;

interface Timer {
  fire: () => void;
  timeout: NodeJS.Timeout;
}

/**
 * The clock of all machines. Node.js runs every timer that is due before it reads a socket, so a fleet's routine observations
 * could hold up the watches and the Lease. Here they give way, and an operator that is short of CPU only observes less often.
 */
export class YieldingClock {
  readonly #due = new Set<Timer>();
  #isFiring = false;

  setTimeout(fire: () => void, ms: number): Timer {
    const timer: Timer = { fire, timeout: setTimeout(ms < PATIENT_MS ? fire : () => this.#queue(timer), ms) };
    return timer;
  }

  clearTimeout(timer: Timer): void {
    clearTimeout(timer.timeout);
    this.#due.delete(timer);
  }

  #queue(timer: Timer): void {
    this.#due.add(timer);
    if (!this.#isFiring) setImmediate(() => this.#fireSome());
    this.#isFiring = true;
  }

  #fireSome(): void {
    const end = performance.now() + SLICE_MS;
    for (const timer of this.#due) {
      this.#due.delete(timer);
      timer.fire();
      if (performance.now() >= end) break;
    }
    this.#isFiring = this.#due.size > 0;
    if (this.#isFiring) setImmediate(() => this.#fireSome());
  }
}
