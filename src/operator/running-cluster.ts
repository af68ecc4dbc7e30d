import { type ActorRefFrom, createActor } from 'xstate';
import type { Command } from '../actors/common/actor.ts';
import type { Outcome } from '../actors/postgres/actor.ts';
import type { State } from '../api/common/states.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import type { Recorder } from '../debug/recorder.ts';
import { postgres } from '../engines/postgres.ts';
import type { ClusterMachine } from '../machines/cluster/cluster-machine.ts';
import { runRules } from '../machines/cluster/define-step.ts';
import type { Ports } from '../machines/cluster/setup.ts';
import type { Observation } from '../observe/postgres/observation.ts';
import { clusterOf, observe } from '../observe/postgres/observe.ts';
import type { ProbeResult } from '../observe/postgres/probe.ts';
import type { Note } from '../observe/postgres/task.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { Performer } from './command-runner.ts';
import { Alarm } from './schedule-timer.ts';
import type { Shared } from './shared.ts';

/** One cluster's machine, bound to one UID. */
export class RunningCluster {
  readonly uid: string;
  state?: State;
  readonly #actor: ActorRefFrom<ClusterMachine>;
  readonly #performer: Performer;
  readonly #runtime: Runtime;
  readonly #recorder: Recorder;
  readonly #stopping = new AbortController();
  readonly #probes = new Map<string, ProbeResult>();
  readonly #notes = new Map<string, Note>();
  readonly #alarm = new Alarm(() => this.changed());
  #observation: Observation;

  constructor(key: string, resource: ClusterResource, shared: Shared, onCrash: (error: unknown) => void) {
    const { cache, clock, settings, metrics } = shared;
    const log = shared.log.child({ cluster: key });
    this.#runtime = shared.runtimeOf(clusterOf(resource, settings).cluster, () => cache.onChange(key));
    const look = (at: ClusterResource): Observation =>
      postgres.observe({
        resource: at,
        objects: cache.objectsOf(key),
        probes: this.#probes,
        notes: this.#notes,
        isOperatorBusy: shared.workload.isBusy,
        platform: cache.platform,
        settings,
        runtime: this.#runtime,
        now: Date.now(),
      });
    this.uid = resource.metadata.uid;
    this.#observation = look(resource);
    this.#performer = new Performer(shared, this.#runtime, log);
    this.#recorder = shared.fleet.recorderFor(key, this.uid);

    const ports: Ports = {
      runRules,
      observe: () => {
        const latest = cache.cluster(key);
        const isKnown = latest?.metadata.uid === this.uid && cache.isCurrent(this.#observation.cluster.namespace);
        this.#observation = isKnown ? look(latest) : { ...this.#observation, current: false };
        this.#alarm.set(this.#observation.cluster.status.schedules?.flatMap(({ nextRunAt }) => nextRunAt ?? []) ?? []);
        return this.#observation;
      },
      // A machine that crashes leaves its actors running, so they also end with a signal of ours.
      runCommand: (task, signal) => this.#perform(task, signal),
    };
    this.#actor = createActor(postgres.machine, { input: ports, clock, inspect: this.#recorder.inspect });
    this.#recorder.follow(this.#actor);
    this.#actor.subscribe({
      next: ({ context: { state } }) => {
        if (state === this.state) return;
        log.info({ state, from: this.state }, 'The state changed');
        if (this.state) metrics.transitions.inc({ from: this.state, to: state });
        this.state = state;
      },
      error: onCrash,
    });
  }

  get observation(): Observation {
    return this.#observation;
  }

  /** Something is under way, or may be about to go wrong. */
  get isAlert(): boolean {
    return !this.#actor.getSnapshot().hasTag('resting');
  }

  start(): void {
    this.#actor.start();
  }

  changed(): void {
    this.#actor.send({ type: 'CHANGED' });
  }

  /** Waits for the commands that run now. */
  settled(): Promise<unknown> {
    return this.#performer.settled();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#actor.stop();
    this.#alarm.set([]);
    await this.settled();
    this.#runtime.stop();
  }

  #remember({ note }: Command, { probed, task }: Outcome & { result: 'done' }): void {
    if (probed) this.#probes.set(probed.instance, probed.probe);
    if (!note) return;
    const [before, at] = [this.#notes.get(note.key), Date.now()];
    this.#notes.set(note.key, { at, of: note.of, since: before?.of === note.of ? before.since : at, task });
  }

  async #perform(...[task, signal]: Parameters<Ports['runCommand']>): ReturnType<Ports['runCommand']> {
    // Not AbortSignal.any, which on Node 20 keeps every derived signal alive as long as its source.
    const either = new AbortController();
    const abort = (): void => either.abort();
    for (const source of [signal, this.#stopping.signal]) source.addEventListener('abort', abort);
    this.#recorder.commandBegan(task);
    const lastAnswer = this.#notes.get(task.command.note?.key ?? '');
    if (lastAnswer) lastAnswer.isAskedAgain = true;
    try {
      const outcome = await this.#performer.perform(task, either.signal);
      this.#recorder.commandEnded(task, outcome, either.signal.aborted);
      if (outcome.result === 'done') this.#remember(task.command, outcome);
      return outcome;
    } finally {
      this.#stopping.signal.removeEventListener('abort', abort);
    }
  }
}
