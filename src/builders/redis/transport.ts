import { secretText } from '../../api/common/objects.ts';
import type { GroupFile, Upstream } from '../../api/redis/contract.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { canonical } from '../../lib/digest.ts';
import { allOf, lateFor, type RedisInstance, type RedisObservation } from '../../observe/redis/observation.ts';
import { expiryOf } from '../common/certificates/certificate-checks.ts';
import { certificateSecretsOf } from '../common/certificates/tls-secrets.ts';

/** How servers and Sentinels reach each other, and whom the master copies. */
export type Transport = Pick<GroupFile, 'tls' | 'isExposed' | 'upstream' | 'isSwitching'>;

/** No number of Sentinels meets it, so none begins a failover. */
export const UNREACHABLE_QUORUM = 1000;

export const forbidsFailover = ({ isSwitching, upstream }: Transport): boolean => isSwitching || !!upstream;

export function fixedPortOf({ spec: { expose } }: Failover, { name, isSentinel }: RedisInstance): number | undefined {
  return expose?.[isSentinel ? 'sentinelPorts' : 'serverPorts'][Number(name.split('-').at(-1)) - 1];
}

/** A node port only changes while nobody announces it. */
function canAnnounce(observation: RedisObservation): boolean {
  const { cluster } = observation;
  const hasItsPort = (each: RedisInstance): boolean =>
    !each.host || (!!each.nodePort && each.nodePort === (fixedPortOf(cluster, each) ?? each.nodePort));
  return !!cluster.spec.expose && allOf(observation).every(hasItsPort);
}

export function wantedTLS(observation: RedisObservation): GroupFile['tls'] {
  if (!observation.cluster.spec.tls.enabled) return undefined;
  const { tls } = certificateSecretsOf(observation);
  const [certificate, key, ca] = [secretText(tls, 'tls.crt'), secretText(tls, 'tls.key'), secretText(tls, 'ca.crt')];
  return expiryOf(tls, 'tls') && ca ? { certificate, key, ca } : observation.group?.tls;
}

const shapeOf = ({ tls, isExposed, upstream }: Transport): string => canonical([!!tls, isExposed, upstream?.id]);

/** Failover is first turned off, then the change is made, and then failover is turned on. Every pod takes each step before the next. */
export function transportOf(observation: RedisObservation, upstream?: Upstream): Transport {
  const { group, instances } = observation;
  const wanted = { tls: wantedTLS(observation), isExposed: canAnnounce(observation), upstream, isSwitching: false };
  if (!group || instances.every(({ pod }) => !pod?.member?.role)) return wanted;
  const isLoaded = lateFor(observation, allOf(observation)).length === 0;
  if (shapeOf(group) === shapeOf(wanted)) return { ...wanted, isSwitching: group.isSwitching && !isLoaded };
  if (forbidsFailover(group) && isLoaded) return { ...wanted, isSwitching: true };
  return { tls: group.tls, isExposed: group.isExposed, upstream: group.upstream, isSwitching: true };
}
