import { parseZonedTime } from '../../lib/time.ts';
import { annotations } from './names.ts';

export const PAUSE_MODES = ['reconcile', 'maintenance', 'hibernate'] as const;
export type PauseMode = (typeof PAUSE_MODES)[number];

export interface Pause {
  mode: PauseMode;
  until?: number;
  /** What is wrong with the annotations. It stays paused, since that changes nothing. */
  warning?: string;
}

const MODES = new Map<string, PauseMode>([
  ['true', 'reconcile'],
  ['reconcile', 'reconcile'],
  ['maintenance', 'maintenance'],
  ['hibernate', 'hibernate'],
]);

export function pauseOf(given: Record<string, string | undefined>, now: number): Pause | undefined {
  const [value, end] = [given[annotations.pause], given[annotations.pauseUntil]];
  if (value === undefined || value === 'false') return undefined;
  const until = end === undefined ? undefined : parseZonedTime(end);
  if (until !== undefined && until <= now) return undefined;
  const quote = (text: string): string => JSON.stringify(text.slice(0, 64));
  const warnings = [
    MODES.has(value)
      ? ''
      : `${annotations.pause} is ${quote(value)}, not reconcile, maintenance or hibernate, so it acts as reconcile`,
    end === undefined || until !== undefined
      ? ''
      : `${annotations.pauseUntil} is ${quote(end)}, not a time with a zone such as 2030-01-31T18:00:00Z, so the pause has no end`,
  ];
  return { mode: MODES.get(value) ?? 'reconcile', until, warning: warnings.filter(Boolean).join('. ') || undefined };
}
