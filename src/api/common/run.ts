import { z } from 'zod';
import { canonical } from '../../lib/digest.ts';
import { memoize } from '../../lib/memoize.ts';
import { readJson } from '../../lib/read-json.ts';
import { annotations } from './names.ts';
import type { LiveObject, Reference } from './objects.ts';

/** The status that operations and backups share. */
export const runStatus = z.object({
  phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed']).optional().describe('How far it has come.'),
  message: z.string().optional().describe('What it waits for, what it did, or why it failed.'),
  startedAt: z.string().optional().describe('When it began to run.'),
  finishedAt: z.string().optional().describe('When it ended.'),
  sequence: z.string().optional().describe('Orders those that were made in the same second.'),
  clusterUID: z.string().optional().describe('The cluster that it began on.'),
});

export type RunStatus = z.output<typeof runStatus>;

/** Something that is done once to a cluster, and keeps its result. */
export interface Run extends LiveObject {
  spec: { cluster: string; type: string };
  status?: RunStatus;
}

export function isRun(object: LiveObject): object is Run {
  return /(Operation|Backup)$/.test(object.kind);
}

export const kindOfRun = ({ kind }: Pick<Run, 'kind'>): 'Backup' | 'Operation' =>
  kind.endsWith('Backup') ? 'Backup' : 'Operation';

export function isFinished({ status }: Run): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

export function sequenceOf({ status, metadata }: Run): string {
  return status?.sequence ?? metadata.resourceVersion;
}

export function asMade(a: Run, b: Run): number {
  const made = ({ metadata }: Run): number => Date.parse(metadata.creationTimestamp ?? '');
  return made(a) - made(b) || Number(BigInt(sequenceOf(a)) - BigInt(sequenceOf(b)));
}

/** The unfinished ones: the one that runs, and then the others as they were made. */
export function queueOf<T extends Run>(runs: T[]): T[] {
  return runs
    .filter((run) => !isFinished(run))
    .sort((a, b) => Number(isRunning(b)) - Number(isRunning(a)) || asMade(a, b));
}

export const isRunning = ({ status }: Run): boolean => status?.phase === 'Running';

const earlierResult = z.object({ uid: z.string(), name: z.string(), status: runStatus.loose() });

/** For `annotations.result`. A backup tool keeps annotations, where status is lost. */
export const resultOf = ({ uid, name }: Reference, status: object): string => canonical({ uid, name, status });

/** One that was saved after its end, and made again under its name, has ended already. */
export const withEarlierResult = memoize((run: Run): Run => {
  const { uid, name, annotations: marks } = run.metadata;
  const earlier = isFinished(run) ? undefined : readJson(earlierResult, marks?.[annotations.result]);
  if (earlier?.name !== name || earlier.uid === uid) return run;
  const message = `It was made again, and so does not run again. Its result was: ${earlier.status.message}`;
  return { ...run, status: { ...earlier.status, message } };
});
