import { setMaxListeners } from 'node:events';
import { pino } from 'pino';
import { settingsSchema } from '../../src/api/operator/settings.ts';
import { POSTGRES } from '../../src/api/postgres/names.ts';
import { Fleet } from '../../src/debug/fleet.ts';
import { Cache } from '../../src/kube/cache.ts';
import { ApiError } from '../../src/kube/connection.ts';
import { Metrics } from '../../src/operator/metrics.ts';
import { Supervisor } from '../../src/operator/supervisor.ts';
import { postgresPlanner } from '../../src/plan/postgres/planner.ts';

// The only file of the simulation that imports from src.

let settings = settingsSchema.parse({ images: { 15: 'howdah-postgres:15', 18: 'howdah-postgres:18' } });
/** For the operators that start from now on. Gives a function that undoes it. */
export function changeSettings(changes) {
  const before = settings;
  settings = settingsSchema.parse({ images: before.images, ...changes });
  return () => {
    settings = before;
  };
}

const metrics = new Metrics();

const asApiError = (error) => Promise.reject(error.status ? new ApiError(error.status, error.message) : error);

const connectionOn = (network) => ({
  json: (call) => network.request(call).catch(asApiError),
  open: (call) => network.watch(call).catch(asApiError),
});

const runtimeOn = (network) => ({
  report: (_, objects) => ({ objects }),
  client: (kube) => kube,
  executor: (signal) => (instance, command, stdin) => network.exec({ instance, command, stdin }, signal),
  log: (instance, _, signal) => network.log(instance, signal),
  refresh: () => Promise.resolve(),
  stop: () => undefined,
});

/** Runs the real `howdah plan`. */
export function planOn(network, manifest) {
  const context = { connection: connectionOn(network), runtimeOf: () => runtimeOn(network), settings, beside: [] };
  return postgresPlanner.planCluster({ kind: manifest.kind, ...manifest.metadata }, manifest, context);
}

/** Starts the real operator, from its watches to its actors, on `network`. */
export function startOperator({ network, clock, onLog }) {
  const log = pino({ level: 'debug', base: null, timestamp: false }, { write: onLog });
  const [connection, runtime] = [connectionOn(network), runtimeOn(network)];
  const cache = new Cache(connection, settings.namespaces, [POSTGRES]);
  const fleet = new Fleet(log);
  const supervisor = new Supervisor({
    connection,
    cache,
    clock,
    runtimeOf: () => runtime,
    hooksFor: () => ({ assertLeading: () => undefined, written: (object) => cache.remember(object) }),
    settings,
    operatorNamespace: 'howdah-system',
    metrics,
    fleet,
    log,
  });
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  void cache.run(stopping.signal, log);
  supervisor.start();
  return {
    fleet,
    observedAt: () => supervisor.running()[0]?.observation.now,
    stop() {
      stopping.abort();
      void supervisor.stop();
    },
    /** The names of the steps that the cluster's chart is in. */
    steps({ metadata: { namespace, name, uid } }) {
      const states = fleet.recorderFor(`${namespace}/${name}`, uid).actor?.getSnapshot().getMeta() ?? {};
      return Object.values(states).flatMap((meta) => meta?.step?.name ?? []);
    },
  };
}
