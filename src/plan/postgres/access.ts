import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { unappliedEntries, wantedDatabases, wantedRoles } from '../../builders/postgres/access/wanted-access.ts';
import type { Plan } from '../common/plan.ts';

/** By the entries that differ from those of the spec before. What PostgreSQL will say to each is not asked. */
export function planAccess(plan: Plan, cluster: Cluster, before: Partial<ClusterSpec> = {}): void {
  const { spec, settings } = cluster;
  if (!settings.manageRoles) {
    if (spec.roles.length + spec.databases.length > 0 || spec.team)
      plan.refusals.push("roles, databases and team, since the operator's manageRoles is false");
    return;
  }
  const wanted = { roles: wantedRoles(cluster, { members: [], superusers: [] }), databases: wantedDatabases(cluster) };
  for (const kind of ['roles', 'databases'] as const) {
    for (const entry of unappliedEntries(cluster, before, kind)) {
      const what = `the ${kind.slice(0, -1)} ${entry.name}`;
      const problem = wanted[kind].find(({ name, origin }) => name === entry.name && origin === 'manifest')?.problem;
      if (problem) plan.refusals.push(`${what}: ${problem}`);
      else if (entry.ensure === 'present') plan.steps.push({ action: 'apply', description: `Make or update ${what}` });
      else
        plan.steps.push({
          action: 'apply',
          description: `Drop ${what}`,
          clients: kind === 'roles' ? 'it can no longer log in' : 'all that it holds is lost',
        });
    }
    for (const { name } of (before[kind] ?? []).filter(
      (old) => old.ensure !== 'absent' && !spec[kind].some((each) => each.name === old.name),
    ))
      plan.notes.push(`The ${kind.slice(0, -1)} ${name} stays, and is no longer managed.`);
  }
  if (before.team === spec.team) return;
  const description = spec.team ? `Give the members of the team ${spec.team} logins` : 'Give no team logins';
  plan.steps.push({
    action: 'apply',
    description,
    clients: before.team && `those who are only in the team ${before.team} lose theirs`,
  });
}
