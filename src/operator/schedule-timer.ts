import { type ScheduledTask, schedule, setLogger } from 'node-cron';
import type { Logger } from 'pino';

/** node-cron would write to the console. A wake-up that it misses is made up for by the machine's own timer. */
export function logScheduleTimersTo(log: Logger): void {
  const debug = (message: string | Error): void => log.debug(String(message));
  setLogger({ debug, info: debug, warn: debug, error: (message) => log.error(String(message)) });
}

/** Wakes a machine when its next schedule is due, also if the clock is set meanwhile. Whether anything is, the rules read from status. */
export class ScheduleTimer {
  readonly #wake: () => void;
  #at?: number;
  #task?: ScheduledTask;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  set(times: string[]): void {
    const [at] = times
      .map((time) => Date.parse(time))
      .filter((time) => time > Date.now())
      .sort((a, b) => a - b);
    if (at === this.#at) return;
    void this.#task?.destroy();
    this.#at = at;
    const date = new Date(at ?? 0);
    const line = `${date.getUTCMinutes()} ${date.getUTCHours()} ${date.getUTCDate()} ${date.getUTCMonth() + 1} *`;
    this.#task = at ? schedule(line, this.#wake, { timezone: 'UTC' }) : undefined;
  }
}
