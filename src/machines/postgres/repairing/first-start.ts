import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import type { VolumeReport } from '../../../api/postgres/contract/gate.ts';
import { initdbOptions } from '../../../builders/postgres/configuration/parameters.ts';
import { canonical } from '../../../lib/digest.ts';
import { furthestFirst } from '../../../observe/postgres/lsn.ts';
import type { Gate, Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, stalled } from '../../common/decisions.ts';
import { isPromotable } from '../../common/members.ts';
import { areSettingsAccepted, isConfigured } from '../configuration/patroni-config.ts';
import { allVolumesEmpty } from '../members/diagnosis.ts';
import { leaderOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

type Copy = Extract<VolumeReport, { holds: 'data' }> & { name: string; promotable: boolean };

export function setGate(gate: Gate, reason: string, event?: string): Decision<SetGate> {
  return {
    reason,
    command: { type: 'SetGate', subject: 'gate', gate, events: event ? normalEvent(event, reason) : [] },
  };
}

function startRefusal(observation: Observation, copies: Copy[]): Decision | undefined {
  const { cluster, instances } = observation;
  const known = cluster.status.systemID;
  if (new Set([known, ...copies.map(({ systemID }) => systemID)].filter(Boolean)).size > 1) {
    const listed = copies.map(({ name, systemID }) => `${name} has ${systemID}`).join(', ');
    const expected = known ? `, and this cluster is ${known}` : '';
    return stalled(
      'ForeignVolumes',
      `The volumes are not one cluster's, so none is touched. By system identifier, ${listed}${expected}`,
    );
  }
  const other = copies.find(({ version }) => version !== cluster.spec.version);
  if (other)
    return stalled(
      'WrongVersion',
      `${other.name} holds data of PostgreSQL ${other.version}, but spec.version is ${cluster.spec.version}`,
    );
  const writer = isStandby(cluster) && copies.find(({ wasPrimary }) => wasPrimary);
  if (writer)
    return stalled(
      'NotAStandby',
      `${writer.name} holds data that has taken writes, which following another cluster would lose`,
    );
  const lost = instances.filter(({ volume }) => volume?.lost);
  const [survivor] = [...copies, ...instances.flatMap(({ formerVolumes }) => formerVolumes), ...lost];
  if (survivor && !copies.some(({ promotable }) => promotable)) {
    return stalled(
      'DataLost',
      `No instance that may become primary has data, but ${survivor.name} may, so no new database is made`,
    );
  }
  // A backup tool may bring claims back before their data, and the cluster without its status.
  const hadData = known ?? instances.find(({ volume }) => volume?.systemID);
  return hadData && copies.length === 0 ? allVolumesEmpty(observation) : undefined;
}

/** What the volumes hold, once that is known of all. */
function copiesOf(observation: Observation): Copy[] | undefined {
  const { instances } = observation;
  // A claim with no storage behind it yet holds nothing, so an instance that cannot be placed holds nobody up.
  const isKnown = ({ volume, pod, wanted }: Instance): boolean =>
    volume ? !volume.terminating && (!volume.bound || volume.lost || !!pod?.report) : !wanted;
  if (!instances.every(isKnown) || !areSettingsAccepted(observation) || !isConfigured(observation)) return undefined;
  const reports = instances.map(({ pod }) => pod?.report);
  if (reports.some((report) => report?.holds === 'unreadable')) return undefined;
  return instances.flatMap((instance): Copy[] => {
    const report = instance.pod?.report;
    return report?.holds === 'data' ? [{ ...report, name: instance.name, promotable: isPromotable(instance) }] : [];
  });
}

/** The instance that is to get the first data, once it is certain that the cluster has none. */
export function firstInstanceOf(observation: Observation): Instance | undefined {
  const { instances, store } = observation;
  if (store.gate.open || store.gate.first || instances.some(({ pod }) => pod?.member)) return undefined;
  const copies = copiesOf(observation);
  if (copies?.length !== 0 || startRefusal(observation, copies)) return undefined;
  return instances.find((instance) => instance.wanted && isPromotable(instance) && instance.pod?.report);
}

function initialize(observation: Observation): Decision<SetGate> | undefined {
  const { spec, status } = observation.cluster;
  const firstInstance = firstInstanceOf(observation);
  if (!firstInstance) return undefined;
  if (!spec.source && spec.standby?.enabled === false)
    return stalled(
      'NoSource',
      'It is a promoted standby, but has no data. Give it a source, or remove standby to start empty',
    );
  if (!spec.source && !isStandby(observation.cluster))
    return setGate(
      { first: firstInstance.name, initdb: initdbOptions(spec) },
      `Making a new database on ${firstInstance.name}`,
      'Initialising',
    );
  const { phase, cause = 'SourceFailed', message } = status.source ?? {};
  return phase === 'Failed' ? stalled(cause, `The data could not be fetched. ${message}`) : undefined;
}

function chooseFirst(observation: Observation): Decision<SetGate> | undefined {
  const copies = copiesOf(observation);
  const refusal = copies && startRefusal(observation, copies);
  if (!copies || refusal) return refusal;
  const [best] = copies
    .filter(({ promotable }) => promotable)
    .sort((a, b) => furthestFirst(a, b) || Number(b.wasPrimary) - Number(a.wasPrimary));
  if (!best) return initialize(observation);
  const { source, systemID } = observation.cluster.status;
  if (source && !systemID) return setGate({ first: best.name }, `Starting ${best.name} on its new data`);
  const reason = `Opening the kept volumes, ${best.name} first: it is furthest ahead, at ${best.lsn} on timeline ${best.timeline}`;
  return setGate({ first: best.name }, reason, 'VolumesOpened');
}

function reportedProblem({ instances, store }: Observation): Decision | undefined {
  for (const { name, pod } of instances) {
    const report = pod?.report;
    // What initdb said is of the options that the gate had then.
    const isOld = report?.holds === 'nothing' && !store.gate.initdb;
    if (report && report.holds !== 'data' && report.problem && !isOld)
      return stalled('CannotStart', `${name} cannot start: ${report.problem}`);
  }
  return undefined;
}

/** The options were corrected, or the gate is an old copy from before the cluster had data. */
function isInitdbOutdated({ cluster, store }: Observation, first?: Instance): boolean {
  if (!store.gate.initdb || (first?.pod && !first.pod.report)) return false;
  return !!cluster.status.systemID || canonical(store.gate.initdb) !== canonical(initdbOptions(cluster.spec));
}

/**
 * With no leader state, whichever member starts first would win, even a stale or empty one. So pods wait at a gate
 * until every volume is known, the best one starts alone, and the others follow once it leads.
 */
export const startInOrder: Rule<SetGate> = (observation) => {
  const { instances, store } = observation;
  if (store.gate.open || store.unreadable) return undefined;
  const first = instances.find(({ name }) => name === store.gate.first);
  if (first && store.gate.fenced?.includes(first.name)) return undefined;
  // Members that run with the gate shut mean that only the store was lost.
  if (leaderOf(observation) || (!store.gate.first && instances.some(({ pod }) => pod?.member))) {
    return setGate({ open: true }, 'Letting the other instances start');
  }
  if (isInitdbOutdated(observation, first))
    return setGate({}, 'Choosing again, since initdb is no longer wanted as it was');
  const refusal = reportedProblem(observation);
  if (refusal) return refusal;
  if (!store.gate.first) return chooseFirst(observation);
  const isLost = !first?.volume || first.volume.lost || (first.pod?.report?.holds === 'nothing' && !store.gate.initdb);
  // Patroni's records outlast a hibernation, and they decide then.
  return isLost && !store.systemID
    ? setGate({}, `Choosing again, since ${store.gate.first} has lost its volume`)
    : undefined;
};
