import { type ActorRefFrom, createActor } from 'xstate';
import type { Command, CommonFound, CommonOutcome } from '../actors/common/actor.ts';
import type { CommonResource } from '../api/common/cluster.ts';
import type { State } from '../api/common/states.ts';
import type { Recorder } from '../debug/recorder.ts';
import type { Engine } from '../engines/engine.ts';
import { engineFor } from '../engines/engines.ts';
import type { ClusterMachine } from '../machines/cluster/cluster-machine.ts';
import { runRules } from '../machines/cluster/define-step.ts';
import { delays, type Ports } from '../machines/cluster/setup.ts';
import { nextRunsOf } from '../machines/common/schedules.ts';
import type { CommonObservation } from '../observe/common/observation.ts';
import type { CommonPollResult } from '../observe/common/poll-result.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { CommandRunner } from './command-runner.ts';
import { ScheduleTimer } from './schedule-timer.ts';
import type { Shared } from './shared.ts';

/** One cluster's machine, bound to one UID. */
export class RunningCluster {
  readonly uid: string;
  readonly engine: Engine;
  state?: State;
  readonly #actor: ActorRefFrom<ClusterMachine>;
  readonly #commandRunner: CommandRunner;
  readonly #runtime: Runtime;
  readonly #recorder: Recorder;
  readonly #stopping = new AbortController();
  readonly #probes = new Map<string, unknown>();
  readonly #pollResults = new Map<string, CommonPollResult>();
  readonly #scheduleTimer = new ScheduleTimer(() => this.changed());
  readonly #readLockEnd: () => number;
  #observation: CommonObservation;
  /** As of the last look. Renewals move it on, and nobody is told of them. */
  #lockEnd = Infinity;
  #hasProgressed = false;

  constructor(key: string, resource: CommonResource, shared: Shared, onCrash: (error: unknown) => void) {
    const { cache, clock, settings, metrics } = shared;
    const log = shared.log.child({ cluster: key });
    const engine = engineFor(resource.kind);
    this.engine = engine;
    this.#runtime = shared.runtimeOf(engine.clusterOf(resource, settings).cluster, () => cache.onChange(key));
    const observeAt = (at: CommonResource): CommonObservation =>
      engine.observe({
        resource: at,
        objects: cache.objectsOf(key),
        probes: this.#probes,
        pollResults: this.#pollResults,
        platform: cache.platform,
        settings,
        runtime: this.#runtime,
        now: Date.now(),
      });
    this.uid = resource.metadata.uid;
    this.#readLockEnd = () => engine.lockEnd?.(resource.metadata.name, cache.objectsOf(key), 'operator') ?? 0;
    this.#observation = observeAt(resource);
    this.#commandRunner = new CommandRunner(shared, shared.hooksFor(key), this.#runtime, log);
    this.#recorder = shared.fleet.recorderFor(key, this.uid);

    const ports: Ports = {
      runRules,
      observe: () => {
        const latest = cache.cluster(key);
        const isGone = latest?.metadata.uid !== this.uid;
        // The supervisor stops this machine in a moment. Until then it would be shown as having a broken watch.
        if (isGone) shared.fleet.forget(key);
        const isKnown = latest && !isGone && cache.isCurrent(key);
        this.#observation = isKnown ? observeAt(latest) : { ...this.#observation, current: false };
        this.#scheduleTimer.set(nextRunsOf(this.#observation));
        this.#hasProgressed = false;
        // An observation that is not current keeps its old time.
        this.#lookAtLock(isKnown ? this.#observation.now : Date.now());
        return this.#observation;
      },
      // A machine that crashes leaves its actors running, so they also end with a signal of ours.
      runCommand: (task, signal) => this.#runCommand(task, signal),
    };
    this.#actor = createActor(engine.machine, {
      input: ports,
      ...(clock && { clock }),
      inspect: this.#recorder.inspect,
    });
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

  get observation(): CommonObservation {
    return this.#observation;
  }

  start(): void {
    this.#actor.start();
  }

  changed(): void {
    this.#actor.send({ type: 'CHANGED' });
  }

  /** A member has moved on in the WAL. Tells whether that matters at once, since something is under way. */
  progressed(): boolean {
    this.#hasProgressed = true;
    return !this.#actor.getSnapshot().hasTag('resting');
  }

  /** Observes for what comes too often to be observed each time: a lock that was not renewed, or a lag that has moved. */
  checkHeartbeats(now: number): void {
    const hasLockEnded = now >= this.#lockEnd && !this.#lookAtLock(now);
    if (hasLockEnded || (this.#hasProgressed && now - this.#observation.now >= delays.rest)) this.changed();
  }

  /** Waits for the commands that run now. */
  settled(): Promise<unknown> {
    return this.#commandRunner.settled();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#actor.stop();
    this.#scheduleTimer.set([]);
    await this.settled();
    this.#runtime.stop();
  }

  /** Tells whether it is held. */
  #lookAtLock(now: number): boolean {
    const end = this.#readLockEnd();
    this.#lockEnd = end > now ? end : Infinity;
    return end > now;
  }

  #remember({ poll }: Command, outcome: CommonOutcome<CommonFound> & { result: 'done' }): void {
    const { result: _, probed, ...findings } = outcome;
    if (probed) this.#probes.set(probed.instance, probed.probe);
    if (!poll) return;
    const [before, at] = [this.#pollResults.get(poll.key), Date.now()];
    this.#pollResults.set(poll.key, {
      at,
      version: poll.version,
      since: before?.version === poll.version ? before.since : at,
      ...findings,
    });
  }

  async #runCommand(...[task, signal]: Parameters<Ports['runCommand']>): ReturnType<Ports['runCommand']> {
    // Not AbortSignal.any, which on Node 20 keeps every derived signal alive as long as its source.
    const either = new AbortController();
    const abort = (): void => either.abort();
    for (const source of [signal, this.#stopping.signal]) source.addEventListener('abort', abort);
    this.#recorder.commandBegan(task);
    try {
      const outcome = await this.#commandRunner.runCommand(task, either.signal);
      this.#recorder.commandEnded(task, outcome, either.signal.aborted);
      if (outcome.result === 'done') this.#remember(task.command, outcome);
      return outcome;
    } finally {
      this.#stopping.signal.removeEventListener('abort', abort);
    }
  }
}
