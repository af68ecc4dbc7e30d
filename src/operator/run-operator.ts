import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { pino, stdTimeFunctions } from 'pino';
import { OPERATOR } from '../api/operator/names.ts';
import type { Settings } from '../api/operator/settings.ts';
import { POSTGRES } from '../api/postgres/names.ts';
import { serveDebug } from '../debug/debug-server.ts';
import { Fleet } from '../debug/fleet.ts';
import { engineFor, engines } from '../engines/engines.ts';
import { Cache } from '../kube/cache.ts';
import type { ClientHooks } from '../kube/client.ts';
import { Connection, loadKubeConfig } from '../kube/connection.ts';
import { Lease } from '../kube/lease.ts';
import { NO_SHARDS, type Shards, shardOf } from '../kube/shards.ts';
import { SharedLease } from '../kube/shared-lease.ts';
import { messageOf } from '../lib/message.ts';
import { serveHealth } from './health-server.ts';
import { Metrics } from './metrics.ts';
import { logScheduleTimersTo } from './schedule-timer.ts';
import { Supervisor } from './supervisor.ts';

export interface OperatorOptions {
  settings: Settings;
  leaseNamespace: string;
  port: number;
  debugPort: number;
}

/** Runs until the signal is aborted, and returns once its actors have settled and the Lease is free. */
export async function runOperator(
  { settings, leaseNamespace, port, debugPort }: OperatorOptions,
  signal: AbortSignal,
): Promise<void> {
  // Every watch listens to it.
  setMaxListeners(0, signal);
  const formatters = { level: (level: string) => ({ level }) };
  const log = pino({ level: settings.logLevel, base: null, timestamp: stdTimeFunctions.isoTime, formatters });
  logScheduleTimersTo(log);
  const connection = new Connection(loadKubeConfig());
  const cache = new Cache(
    connection,
    settings.namespaces,
    engines.map(({ names }) => names),
  );
  const identity = `${hostname()}_${randomUUID()}`;
  // The API server gives leader election a queue of its own, so the Lease does not wait when the rest is told to.
  const lease = new (settings.shareFleet ? SharedLease : Lease)(
    new Connection(connection.config),
    { namespace: leaseNamespace, name: OPERATOR.lease, identity },
    log,
  );
  const hooksFor = (clusterKey: string): ClientHooks => ({
    assertLeading: () => {
      if (!lease.shards.has(shardOf(clusterKey))) throw new Error('this replica is no longer the leader');
    },
    written: (object) => cache.remember(object),
  });
  const metrics = new Metrics();
  const fleet = new Fleet(log);
  const supervisor = new Supervisor({
    connection,
    cache,
    runtimeOf: (cluster, onChange) => engineFor(cluster.engine.kind).runtimeOf(cluster, connection, onChange),
    hooksFor,
    settings,
    operatorNamespace: leaseNamespace,
    metrics,
    fleet,
    log,
  });
  metrics.running = () => supervisor.running();

  const watched = settings.namespaces.length > 0 ? settings.namespaces : [leaseNamespace];
  // An installation may lack Redis's CRDs.
  const isReady = (): boolean => watched.some((namespace) => cache.isWatching(namespace, POSTGRES));
  const server = await serveHealth(port, { isReady, registry: metrics.registry });
  // The build puts the page beside the bundle. Databases matter more than it does, so the operator runs without it.
  const assets = new URL('visualizer/', import.meta.url);
  const debug = await serveDebug(debugPort, { fleet, assets, isLeading: () => lease.shards.size > 0 }).catch(
    fleet.onError,
  );
  log.info(
    { identity, namespaces: settings.namespaces, visualizer: debug?.address() },
    'Started, and waiting for the Lease',
  );

  // A replica that does not share holds the whole fleet while it waits, and so takes over at once.
  if (settings.shareFleet) cache.keepOnly(NO_SHARDS);
  const onLead = (shards: Shards): Promise<void> => {
    const isLeading = shards.size > 0;
    const share = settings.shareFleet ? { shards: shards.size } : {};
    log.info(share, isLeading ? 'Leading' : 'Lost the Lease, and waiting for it again');
    metrics.leading.set(Number(isLeading));
    if (settings.shareFleet) cache.keepOnly(shards);
    if (!isLeading) return supervisor.stop();
    supervisor.start();
    return supervisor.dropLost();
  };
  await Promise.all([cache.run(signal, log), lease.run(signal, onLead)]);

  await supervisor.stop();
  await lease.release().catch((error: unknown) => log.warn({ error: messageOf(error) }, 'Could not release the Lease'));
  for (const each of [server, debug]) each?.close().closeAllConnections();
  log.info('Stopped');
}
