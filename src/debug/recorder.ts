import { isDeepStrictEqual } from 'node:util';
import type { InspectionEvent } from 'xstate';
import type { CommonOutcome } from '../actors/common/actor.ts';
import { engines } from '../engines/engines.ts';
import { delays, type Invocation } from '../machines/cluster/setup.ts';
import type { CommonContext, Region } from '../machines/cluster/types.ts';
import type { Graph } from '../machines/graph/types.ts';
import {
  activeIn,
  brief,
  type ClusterActor,
  type ClusterSnapshot,
  decisionsOf,
  engineIn,
  holdsOf,
  membersOf,
  summaryOf,
  timersOf,
} from './describe.ts';
import { type Ending, gistOf, Timeline } from './timeline.ts';
import type { Entry, Moment } from './views.ts';

/** The other regions probe and write status all day, which is only worth an entry when it fails. */
const RECORDED_REGIONS: Region[] = ['lifecycle', 'hosts', 'upkeep', 'routing', 'operations', 'backups', 'drills'];

const isInStep = ({ nodes }: Graph, id: string): boolean => !!nodes[nodes[id]?.parent ?? '']?.step;
const isRecorded = (region?: string): boolean => RECORDED_REGIONS.some((each) => each === region);

/** Transitions between steps. Those within one are taken at every observation. */
const MOVES = new Map(
  engines.flatMap(({ graph, edgeOf }) =>
    [...edgeOf].filter(([, { source }]) => !isInStep(graph, source) && !/^(watch|reporting)\./.test(source)),
  ),
);

/** The lifecycle's step, without the sub-state. */
function placeOf({ context, value }: ClusterSnapshot): string {
  const { graph } = engineIn(context);
  const leaf = activeIn(graph, value).find((id) => id.startsWith('lifecycle.')) ?? '';
  return isInStep(graph, leaf) ? (graph.nodes[leaf]?.parent ?? leaf) : leaf;
}

function endingOf(outcome: CommonOutcome, aborted: boolean, tookMs: number): Ending {
  if (outcome.result === 'done') return { result: 'done' };
  if (!aborted) return { result: outcome.result, error: brief(outcome.reason) };
  return tookMs < delays.actorDeadline
    ? { result: 'interrupted' }
    : { result: 'error', error: 'it did not end by its deadline' };
}

/** Moments are most of what a timeline takes, so each shares with the last what has not changed. */
function sharing<Item>(items: Item[], last: Item[] = []): Item[] {
  if (isDeepStrictEqual(items, last)) return last;
  return items.map((item) => last.find((each) => isDeepStrictEqual(each, item)) ?? item);
}

/** Writes one cluster's timeline. No method that a machine calls ever throws. */
export class Recorder {
  readonly timeline: Timeline;
  actor?: ClusterActor;
  /** When the top state was entered. */
  since = { state: '', at: 0, isStart: true };
  /** Until its machine has been started again. */
  hasCrashed = false;
  readonly #onError: (error: unknown) => void;
  readonly #waits = new Map<Region, { id: number; reason: string }>();
  readonly #commands = new Map<Invocation, { at: number; id?: number }>();
  #place?: { id: string; entry: number };
  #overdue?: CommonContext['overdue'];
  #moves: number[] = [];
  #taken: number[] = [];
  #last?: Moment;

  constructor(capacity: () => number, onError: (error: unknown) => void) {
    this.timeline = new Timeline(capacity);
    this.#onError = onError;
  }

  /** For `createActor`. Only microsteps show the states that are passed through without a stop. */
  readonly inspect = (event: InspectionEvent): void => {
    if (event.type !== '@xstate.microstep') return;
    for (const transition of event._transitions) {
      const edge = MOVES.get(transition);
      if (edge) this.#moves.push(edge.id);
    }
  };

  follow(actor: ClusterActor): void {
    this.actor = actor;
    this.hasCrashed = false;
    // Without an observer of errors, XState would throw a crash as an uncaught exception.
    actor.subscribe({
      next: ({ context }) => this.#safely(() => this.#poll(context)),
      error: () => undefined,
    });
  }

  /** It is written with the snapshot that follows, and so after the transition that led to it. */
  commandBegan(invocation: Invocation): void {
    this.#commands.set(invocation, { at: Date.now() });
  }

  commandEnded(invocation: Invocation, outcome: CommonOutcome, aborted: boolean): void {
    this.#safely(() => {
      const { at = Date.now(), id } = this.#commands.get(invocation) ?? {};
      this.#commands.delete(invocation);
      const ending = endingOf(outcome, aborted, Date.now() - at);
      const hasFailed = ending.result === 'error' || ending.result === 'abort';
      this.timeline.end(id ?? (hasFailed ? this.#addCommand(invocation, at) : undefined), Date.now(), ending);
    });
  }

  /** The error itself is left to the log, since nothing is known of what it quotes. */
  crashed(): void {
    this.hasCrashed = true;
    this.#safely(() => this.#addFault('The machine crashed', "It starts again. The operator's log has the error."));
  }

  moment(): Moment | undefined {
    if (!this.actor) return undefined;
    const { context, value } = this.actor.getSnapshot();
    const { state, step, problem } = summaryOf(context);
    const last = this.#last;
    this.#last = {
      state,
      step,
      problem,
      at: Date.now(),
      active: sharing(activeIn(engineIn(context).graph, value), last?.active),
      taken: this.#taken,
      decisions: sharing(decisionsOf(context), last?.decisions),
      holds: sharing(holdsOf(context), last?.holds),
      timers: sharing(timersOf(this.actor), last?.timers),
      members: sharing(membersOf(context), last?.members),
    };
    return this.#last;
  }

  #poll(context: CommonContext): void {
    const { state, overdue, observation } = context;
    if (state !== this.since.state) {
      const isStart = !this.since.state && observation.cluster.status.state === state;
      this.since = { state, at: Date.now(), isStart };
    }
    if (this.#moves.length > 0 || !this.#place) this.#noteTransition();
    if (overdue && overdue !== this.#overdue) this.#addFault('A deadline passed', overdue.reason);
    this.#overdue = overdue;
    for (const region of RECORDED_REGIONS) this.#noteWait(region, context);
    for (const [invocation, command] of this.#commands) {
      // Asking a task how it does is told by the wait that follows.
      if (isRecorded(invocation.region) && !invocation.command.poll)
        command.id ??= this.#addCommand(invocation, command.at);
    }
  }

  #noteTransition(): void {
    const [moves, place] = [this.#moves, this.actor ? placeOf(this.actor.getSnapshot()) : ''];
    this.#moves = [];
    if (place === this.#place?.id) return;
    this.#taken = moves;
    this.timeline.end(this.#place?.entry, Date.now());
    const entry = this.#add({ kind: 'transition', region: 'lifecycle', title: place, from: this.#place?.id });
    this.#place = { id: place, entry };
  }

  #noteWait(region: Region, { decisions }: CommonContext): void {
    const [decision, open] = [decisions[region], this.#waits.get(region)];
    if (decision?.command?.poll) return;
    const wait = decision?.command || decision?.backingOff ? undefined : decision;
    if (wait?.reason === open?.reason || gistOf(wait?.reason) === gistOf(open?.reason)) return;
    this.timeline.end(open?.id, Date.now());
    this.#waits.delete(region);
    if (!wait) return;
    const { rule, reason, problem } = wait;
    const id = this.#add({ kind: 'wait', region, title: rule, detail: brief(reason), error: problem?.cause });
    this.#waits.set(region, { id, reason });
  }

  #addCommand({ command, region, reason }: Invocation, at: number): number {
    return this.#add({ kind: 'command', region, title: command.type, detail: brief(reason) }, at);
  }

  #addFault(title: string, error: string): void {
    const at = Date.now();
    this.timeline.end(this.#add({ kind: 'fault', region: 'lifecycle', title, error }, at), at);
  }

  #add(entry: Omit<Entry, 'id' | 'at' | 'moment'>, at = Date.now()): number {
    const moment = this.moment();
    return moment ? this.timeline.add({ ...entry, at, moment }) : 0;
  }

  #safely(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#onError(error);
    }
  }
}
