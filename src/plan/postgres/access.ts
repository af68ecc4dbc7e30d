import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import type { Database, Grant } from '../../api/postgres/database-spec.ts';
import { type Role, secondLoginOf } from '../../api/postgres/role-spec.ts';
import { roleSecretCopies } from '../../builders/postgres/access/role-secret.ts';
import {
  grantRefusal,
  unappliedEntries,
  wantedDatabases,
  wantedRoles,
} from '../../builders/postgres/access/wanted-access.ts';
import { canonical } from '../../lib/digest.ts';
import type { FoundRole } from '../../postgres/access-catalog.ts';
import { planCopies } from '../common/features.ts';
import type { Plan, PlanStep } from '../common/plan.ts';
import { lossesOf } from './role-losses.ts';

const step = (description: string, clients?: string): PlanStep => ({ action: 'apply', description, clients });

function planRole(plan: Plan, cluster: Cluster, role: Role, old?: Role, found?: FoundRole): void {
  const losses = found ? lossesOf(cluster, role, found, old).join('; ') : '';
  const isTakenOver = found && !cluster.status.roles?.some(({ name }) => name === role.name);
  if (isTakenOver && losses) plan.warnings.push(`The role ${role.name} exists, and Howdah takes it over: ${losses}.`);
  plan.steps.push(step(`Make or update the role ${role.name}`, losses || undefined), ...roleDetails(role, old));
}

function roleDetails({ name, overlap, secret }: Role, old?: Role): PlanStep[] {
  const caPath = step(
    `Have the URIs of ${name} verify the server`,
    `those that use them need ca.crt at ${secret?.caPath}`,
  );
  const second = secondLoginOf(name);
  const keys = step(`Rename keys in the Secret of ${name}`, 'those that read a key by its old name no longer find it');
  return [
    ...(overlap && !old?.overlap ? [step(`Make the login ${second}, which takes turns with ${name}`)] : []),
    ...(old?.overlap && !overlap
      ? [step(`End the login ${second}`, 'those that use it must read the Secret again')]
      : []),
    ...(old && canonical(secret?.keys ?? {}) !== canonical(old.secret?.keys ?? {}) ? [keys] : []),
    ...(old && secret?.caPath && secret.caPath !== old.secret?.caPath ? [caPath] : []),
  ];
}

function databaseDetails({ name, schemas, grants }: Database, old?: Database): PlanStep[] {
  const described = (all: Grant[] = []): string[] =>
    all.flatMap(({ role, access, schemas: some }) =>
      (some?.map((schema) => `the schema ${schema} of ${name}`) ?? [`all of ${name}`]).map(
        (scope) => `${access} access for ${role} to ${scope}`,
      ),
    );
  const [was, next] = [described(old?.grants), described(grants)];
  return [
    ...schemas
      .filter((schema) => !old?.schemas.some((each) => canonical(each) === canonical(schema)))
      .map((schema) => step(`Make or update the schema ${schema.name} of ${name}`)),
    ...next.filter((each) => !was.includes(each)).map((each) => step(`Grant ${each}`)),
    ...was
      .filter((each) => !next.includes(each))
      .map((each) => step(`Revoke ${each}`, 'queries that only this allowed are denied')),
  ];
}

function planEntry(
  plan: Plan,
  cluster: Cluster,
  entry: Role | Database,
  before: Partial<ClusterSpec>,
  found?: FoundRole[],
): void {
  const isSame = ({ name }: { name: string }): boolean => name === entry.name;
  if (!('grants' in entry)) return planRole(plan, cluster, entry, before.roles?.find(isSame), found?.find(isSame));
  plan.steps.push(step(`Make or update the database ${entry.name}`));
  const old = before.databases?.find(isSame);
  const isInForce = cluster.status.databases?.some((each) => isSame(each) && !each.problem);
  const refusals = [
    ...entry.grants.flatMap((grant) => grantRefusal(cluster, grant) ?? []),
    ...(['encoding', 'locale'] as const)
      .filter((field) => entry[field] && old?.[field] && entry[field] !== old[field] && isInForce)
      .map((field) => `its ${field} cannot be changed once it is made`),
  ];
  plan.refusals.push(...refusals.map((why) => `part of the database ${entry.name}: ${why}`));
  const grants = entry.grants.filter((grant) => !grantRefusal(cluster, grant));
  plan.steps.push(...databaseDetails({ ...entry, grants }, old));
}

/** By the entries that differ from those of the spec before. `found` are the roles that the primary has. */
export function planAccess(plan: Plan, cluster: Cluster, before: Partial<ClusterSpec> = {}, found?: FoundRole[]): void {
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
      else if (entry.ensure === 'present') planEntry(plan, cluster, entry, before, found);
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
  planCopies(plan, cluster, roleSecretCopies(cluster));
  if (before.team === spec.team) return;
  const description = spec.team ? `Give the members of the team ${spec.team} logins` : 'Give no team logins';
  plan.steps.push({
    action: 'apply',
    description,
    clients: before.team && `those who are only in the team ${before.team} lose theirs`,
  });
}
