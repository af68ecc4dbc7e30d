import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { vi } from 'vitest';
import { SimulatedClock } from 'xstate';

export const START = Date.parse('2030-06-05T12:00:00Z');
const CRYPTO = ['generateKey', 'importKey', 'exportKey', 'sign', 'verify', 'digest'];

const sleep = (ms, value, { signal } = {}) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason), { once: true });
    setTimeout(resolve, ms, value);
  });

/**
 * The chart runs on XState's simulated clock. `Date` and Node's timers, which the rest of the operator uses, are kept
 * in step with it.
 */
export class Clock {
  chart = new SimulatedClock();
  #cryptoJobs = 0;
  #spies = [];

  constructor(random) {
    vi.useFakeTimers({ now: START, toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    // Fake timers do not reach this one, so a pause would end after real time, and sooner or later with the load.
    this.#replace(timers, 'setTimeout', sleep);
    syncBuiltinESMExports();
    this.#replace(Math, 'random', () => random.next());
    // Certificates are made on other threads, in real time. The clock waits for them, or no run could be repeated.
    for (const method of CRYPTO) {
      const original = crypto.subtle[method].bind(crypto.subtle);
      this.#replace(crypto.subtle, method, (...args) => {
        this.#cryptoJobs++;
        return original(...args).finally(() => this.#cryptoJobs--);
      });
    }
  }

  advance(ms) {
    vi.advanceTimersByTime(ms);
    this.chart.increment(ms);
  }

  /** Lets the operator do all that it can without time passing. */
  async settle() {
    do await new Promise(setImmediate);
    while (this.#cryptoJobs > 0);
  }

  restore() {
    vi.useRealTimers();
    // Vitest keeps every spy for good. Only this makes one let go of its calls, and so of the run's operators.
    for (const spy of this.#spies) spy.mockRestore();
    syncBuiltinESMExports();
  }

  #replace(owner, method, implementation) {
    this.#spies.push(vi.spyOn(owner, method).mockImplementation(implementation));
  }
}
