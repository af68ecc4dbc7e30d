import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { type State, STATES } from '../api/common/states.ts';
import { engines } from '../engines/engines.ts';
import type { CommonObservation } from '../observe/common/observation.ts';
import { registerClusterMetrics } from './cluster-metrics.ts';

export class Metrics {
  readonly registry = new Registry();
  /** Set by whoever runs the machines. */
  running: () => { state?: State; observation: CommonObservation }[] = () => [];

  readonly leading = new Gauge({
    name: 'howdah_leader',
    help: '1 while this replica holds the Lease, or a share of it.',
    registers: [this.registry],
  });
  readonly transitions = new Counter({
    name: 'howdah_transitions_total',
    help: 'Changes of a cluster from one top state to another.',
    labelNames: ['from', 'to'],
    registers: [this.registry],
  });
  readonly commands = new Histogram({
    name: 'howdah_command_duration_seconds',
    help: 'How long actors took, by command and result.',
    labelNames: ['command', 'result'],
    buckets: [0.01, 0.05, 0.25, 1, 5, 30],
    registers: [this.registry],
  });
  readonly crashes = new Counter({
    name: 'howdah_machine_crashes_total',
    help: 'Machines that ended in an error and were started again.',
    registers: [this.registry],
  });
  readonly clusters: Gauge = new Gauge({
    name: 'howdah_clusters',
    help: 'Clusters by state.',
    labelNames: ['state'],
    registers: [this.registry],
    collect: () => {
      const states = this.running().map(({ state }) => state);
      for (const state of STATES) this.clusters.set({ state }, states.filter((each) => each === state).length);
    },
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
    for (const { names, metrics } of engines)
      registerClusterMetrics(this.registry, metrics, () =>
        this.running().flatMap(({ observation }) => (observation.cluster.engine === names ? observation : [])),
      );
  }
}
