import { paths } from '../../api/postgres/names.ts';
import { logAsText } from '../../lib/json-log.ts';
import { MINUTE } from '../../lib/time.ts';
import type { Runtime } from '../../runtimes/runtime.ts';

const CONTAINER_LINES = 2000;
/** The last line may be half written. */
const READ_KEPT = `cd ${paths.keptLog} && { cat earlier.log current.log 2>/dev/null; echo; } | sed '$d' | awk -v after="$0" '$1 > after'`;
const STAMPED = /^(\d{4}-\d\d-\d\dT[\d:]{8})(?:\.(\d+))?(Z|[+-][\d:]{5}) (.*)/s;

export interface LogLine {
  /** In UTC, to the microsecond, so that times sort as text. */
  time: string;
  instance: string;
  text: string;
}

export const sortableTime = (milliseconds: number): string => new Date(milliseconds).toISOString().replace('Z', '000Z');

export function parseLog(instance: string, log: string): LogLine[] {
  return log.split('\n').flatMap((line) => {
    const [, seconds, fraction = '', zone, text = ''] = STAMPED.exec(line) ?? [];
    const whole = new Date(`${seconds}${zone}`).toJSON() as string | null;
    return whole ? { time: `${whole.slice(0, 20)}${fraction.padEnd(6, '0').slice(0, 6)}Z`, instance, text } : [];
  });
}

/** Gives each line of one member once. */
export class MemberLog {
  /** Whether its volume has been read. Otherwise the lines are those of its present container. */
  isKept = false;
  readonly #instance: string;
  #after: string;

  constructor(instance: string, after: string) {
    this.#instance = instance;
    this.#after = after;
  }

  async next(runtime: Runtime): Promise<LogLine[]> {
    const lines = parseLog(this.#instance, await this.#read(runtime)).filter(({ time }) => time > this.#after);
    this.#after = lines.reduce((latest, { time }) => (time > latest ? time : latest), this.#after);
    return this.isKept ? lines : lines.map((line) => ({ ...line, text: logAsText(line.text) }));
  }

  async #read(runtime: Runtime): Promise<string> {
    const signal = AbortSignal.timeout(MINUTE);
    try {
      const kept = await runtime.executor(signal)(this.#instance, ['sh', '-c', READ_KEPT, this.#after]);
      this.isKept = true;
      return kept;
    } catch (error) {
      // The container's times differ a little, so its lines would come twice.
      if (this.isKept) throw error;
      return runtime.log(this.#instance, CONTAINER_LINES, signal, true);
    }
  }
}
