import { z } from 'zod';
import { passthrough } from './fields.ts';
import { STATES } from './states.ts';

const condition = z.object({
  type: z.string().describe('Available, Ready, Reconciling, Stalled, Redundant, Archiving or PendingMaintenance.'),
  status: z.enum(['True', 'False']).describe('Whether it holds.'),
  reason: z.string().describe('Why, in one word.'),
  message: z.string().describe('Why, in a sentence.'),
  observedGeneration: z.int().describe('The generation that it speaks of.'),
  lastTransitionTime: z.string().describe('When `status` last changed.'),
});

export type Condition = z.output<typeof condition>;

const instance = z.object({
  name: z.string().describe("The instance's name."),
  pod: z.string().optional().describe("Its pod's name."),
  host: z.string().optional().describe("Or its host's address."),
  role: z.enum(['primary', 'replica', 'unknown']).describe('`unknown` while the database is not running there.'),
  ready: z.boolean().describe('Whether it serves as the primary, or follows it.'),
  lagBytes: z.number().optional().describe('What it has yet to receive from the primary. Refreshed every 30 s.'),
});

export type InstanceStatus = z.output<typeof instance>;

const deadline = z.object({
  name: z.string().describe('What it waits for.'),
  since: z.string().describe('When the wait began.'),
});

const progress = z.object({
  at: z.string().describe('When it last came to something new.'),
  seen: z
    .array(z.string())
    .describe('Hashes of its latest steps, by which going round in a circle is told from progress.'),
});

export type ProgressStatus = z.output<typeof progress>;

export const statusProblem = z.object({
  cause: z.string().describe('In one word.'),
  message: z.string().describe('In a sentence.'),
});

export type StatusProblem = z.output<typeof statusProblem>;

const certificate = z.object({
  version: z.string().optional().describe('The spec that this speaks of.'),
  problem: statusProblem.optional().describe('Why it is not served, or was not renewed.'),
});

const scheduleStatus = z.object({
  name: z.string().describe("The schedule's name."),
  key: z.string().describe('A hash of its line and zone.'),
  lastRunAt: z.string().optional().describe('The last time that it was due, and was started.'),
  nextRunAt: z.string().optional().describe('The next. Unset while it is suspended.'),
});
export type ScheduleStatus = z.output<typeof scheduleStatus>;

const secretCopy = z.object({
  namespace: z.string().describe('Where it is.'),
  name: z.string().describe("The Secret's name."),
  version: z.string().optional().describe('That of the original, when it was last copied.'),
  problem: z.string().optional().describe('Why it is not there, or is not current.'),
});
export type SecretCopy = z.output<typeof secretCopy>;

export const commonStatus = z.object({
  state: z
    .string()
    .optional()
    .describe(`The machine's top state: ${STATES.join(', ')}.`),
  step: z.string().optional().describe('What it is doing or waiting for, in one line.'),
  observedGeneration: z.int().optional().describe('The generation that this status speaks of.'),
  pause: z.string().optional().describe('While it is paused: `reconcile`, `maintenance` or `hibernate`.'),
  primary: z.string().optional().describe('The instance that takes writes.'),
  readyInstances: z.string().optional().describe('Ready instances out of all, as in `2/3`.'),
  instances: z.array(instance).optional().describe('Every instance.'),
  image: z.string().optional().describe('The image that is used while `spec.image` is not set.'),
  defaults: passthrough.optional().describe("Those of the operator's `defaults` that are in force here."),
  dataID: z.string().optional().describe('Changes whenever the data is replaced.'),
  firstReadyAt: z.string().optional().describe('When creation ended.'),
  deadline: deadline.optional().describe('The wait of the present step, if that has a time limit.'),
  progress: progress
    .optional()
    .describe('While anything is under way. With no progress for 5 minutes, it is `Stalled`.'),
  certificate: certificate.optional().describe('That of `tls.secretName` or `tls.issuerRef`.'),
  schedules: z.array(scheduleStatus).optional().describe('When each schedule runs.'),
  secretCopies: z.array(secretCopy).optional().describe('The copies of published Secrets in other namespaces.'),
  updatedAt: z.string().optional().describe('When this status was written.'),
  conditions: z.array(condition).optional().describe('Conditions, as tools expect them.'),
});

export type CommonStatus = z.output<typeof commonStatus>;

export const holds = (status: CommonStatus | undefined, condition: string): boolean =>
  !!status?.conditions?.some((each) => each.type === condition && each.status === 'True');

export const isReady = (status?: CommonStatus): boolean => holds(status, 'Ready');
