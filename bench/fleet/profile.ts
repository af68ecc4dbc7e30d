import { readFile } from 'node:fs/promises';
import type { Profiler } from 'node:inspector';

/** In microseconds of the monotonic clock, which all processes share. */
export interface Span {
  from: number;
  to: number;
}

export const microseconds = (): number => Number(process.hrtime.bigint() / 1000n);

/** A sample counts for the first part that has a function on its stack. The bundler numbers names that clash. */
const PARTS = {
  'Garbage collection': /^\(garbage collector\)$/,
  Rules: /^runRules\d*$/,
  'XState, and observing': /^(_process|observe)\d*$/,
  'Watches, requests, commands in pods and Node.js': /^/,
};

function stacksOf({ nodes }: Profiler.Profile): Map<number, string[]> {
  const stacks = new Map<number, string[]>();
  // V8 lists a caller before what it calls.
  for (const { id, callFrame, children = [] } of nodes) {
    const stack = [...(stacks.get(id) ?? []), callFrame.functionName];
    for (const each of [id, ...children]) stacks.set(each, stack);
  }
  return stacks;
}

/** Each part's share of the time that the operator was busy. */
export async function sharesOf(file: string, spans: Span[]): Promise<Record<string, string>> {
  const profile = JSON.parse(await readFile(file, 'utf8')) as Required<Profiler.Profile>;
  const stacks = stacksOf(profile);
  let at = profile.startTime;
  const samples = profile.samples.map((id, index) => {
    at += profile.timeDeltas[index] ?? 0;
    return { at, stack: stacks.get(id) ?? [] };
  });
  const partsIn = ({ from, to }: Span): (string | undefined)[] =>
    samples
      .filter((sample) => sample.at >= from && sample.at < to && !sample.stack.includes('(idle)'))
      .map(({ stack }) => Object.entries(PARTS).find(([, names]) => stack.some((name) => names.test(name)))?.[0]);
  const found = spans.map(partsIn);
  const share = (part: string, parts: (string | undefined)[]): string =>
    `${Math.round((100 * parts.filter((each) => each === part).length) / parts.length)}%`;
  return Object.fromEntries(
    Object.keys(PARTS).map((part) => [part, found.map((parts) => share(part, parts)).join(', ')]),
  );
}
