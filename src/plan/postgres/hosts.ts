import { declaredHosts } from '../../api/postgres/admitted-hosts.ts';
import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import { canonical } from '../../lib/digest.ts';
import { hostProblems, membersRefusal, votersWarning } from '../../machines/postgres/hosts/membership.ts';
import { hostedOf } from '../../machines/postgres/hosts/observation.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { Plan } from '../common/plan.ts';

export function planHosts(plan: Plan, observation: Observation, before?: ClusterSpec): void {
  const hosted = hostedOf(observation);
  if (!hosted) return;
  const { hosts } = hosted.cluster.spec;
  const [declared, earlier] = [declaredHosts(hosts), before?.hosts ? declaredHosts(before.hosts) : []];
  const isAmong = (all: typeof declared) => (host: (typeof declared)[number]) =>
    all.some(({ address }) => address === host.address);
  const joining = declared.filter((host) => !isAmong(earlier)(host));
  plan.refusals.push(...[membersRefusal(hosted) ?? [], hostProblems(hosted, joining)].flat());
  plan.notes.push(
    ...[...hostProblems(hosted, declared.filter(isAmong(earlier))), votersWarning(hosted) ?? []]
      .flat()
      .map((note) => `${note}.`),
  );
  plan.steps.unshift(
    ...joining.map(({ address }) => ({ action: 'apply' as const, description: `Set up the host ${address}` })),
  );
  for (const { address } of earlier.filter((host) => !isAmong(declared)(host)))
    plan.steps.push({ action: 'apply', description: `Take the host ${address} out of etcd, and clear it` });
  if (before?.hosts && canonical(before.hosts.virtualIPs) !== canonical(hosts.virtualIPs))
    plan.steps.push({
      action: 'apply',
      description: 'Change the virtual IPs',
      clients: 'they need the published Secret again',
    });
}
