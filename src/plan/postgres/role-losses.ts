import type { Cluster } from '../../api/postgres/cluster.ts';
import { type Attributes, attributesOf, type Role } from '../../api/postgres/role-spec.ts';
import { secretNameOf } from '../../builders/postgres/access/role-secret.ts';
import { settingsOf } from '../../builders/postgres/configuration/parameters.ts';
import type { FoundRole } from '../../postgres/access-catalog.ts';
import { isSurplus } from '../../postgres/access-changes.ts';

function passwordChange(cluster: Cluster, role: Role, found: FoundRole, old?: Role): string | undefined {
  if (!found.verifier || !attributesOf(role.flags).login) return undefined;
  if (role.passwordSecret)
    return role.passwordSecret === old?.passwordSecret
      ? undefined
      : `its password becomes the one in the Secret ${role.passwordSecret}`;
  const isPublished = cluster.status.roles?.some(({ name, secret }) => name === role.name && secret);
  return isPublished ? undefined : `its password is replaced by the one in the Secret ${secretNameOf(cluster, role)}`;
}

/** What a role that exists would lose by this entry. `old` is the entry that is in force. */
export function lossesOf(cluster: Cluster, role: Role, found: FoundRole, old?: Role): string[] {
  const flags = Object.entries(attributesOf(role.flags)).flatMap(([flag, on]) =>
    !on && found.attributes[flag as keyof Attributes] ? flag : [],
  );
  const groups = found.grants.filter((grant) => isSurplus(grant, role.memberOf)).map((grant) => grant.role);
  const wanted = settingsOf(role.parameters);
  const settings = found.settings.flatMap((setting) => {
    const [, name = '', value] = /^([^=]*)=(.*)/s.exec(setting) ?? [];
    const key = name.toLowerCase();
    const isKept = wanted[key] !== undefined && [value, settingsOf(old?.parameters ?? {})[key]].includes(wanted[key]);
    return isKept ? [] : name;
  });
  const { connectionLimit: limit = -1 } = role;
  const isLowered = limit >= 0 && (found.connectionLimit < 0 || limit < found.connectionLimit);
  return [
    passwordChange(cluster, role, found, old),
    flags.length > 0 && `it loses ${flags.join(', ')}`,
    groups.length > 0 && `it is no longer a member of ${[...new Set(groups)].join(', ')}`,
    settings.length > 0 && `its ${settings.join(', ')} is changed or reset`,
    isLowered && `it may have only ${limit} connections`,
  ].filter((loss) => typeof loss === 'string');
}
