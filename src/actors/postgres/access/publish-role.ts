import { annotations } from '../../../api/common/names.ts';
import { exactReferenceTo, type Live, referenceTo, secretText } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { attributesOf } from '../../../api/postgres/role-spec.ts';
import { matchesSecret } from '../../../builders/common/drift.ts';
import { roleSecret, secretNameOf, serviceOf } from '../../../builders/postgres/access/role-secret.ts';
import {
  isOverlapping,
  isRotationDue,
  type Login,
  loginIn,
  otherLoginOf,
  rotated,
} from '../../../builders/postgres/access/rotation.ts';
import type { WantedRole } from '../../../builders/postgres/access/wanted-access.ts';
import { newPassword } from '../../../lib/password.ts';
import { timestamp } from '../../../lib/time.ts';
import { childOf, publishedSecrets } from '../../../observe/common/observation.ts';
import type { Catalog } from '../../../postgres/access-catalog.ts';
import { verifies } from '../../../postgres/scram.ts';
import { Refusal } from '../../common/actor.ts';
import { asProblem } from '../../common/as-problem.ts';
import { readOwn } from '../../common/read-own.ts';
import { readSecret } from '../../common/read-secret.ts';
import type { Tools } from '../actor.ts';

type Secret = Live<'Secret'>;

/** With the password that each of its logins is to have. One that is missing keeps what it has. */
export type PublishedRole = WantedRole & { passwords?: Map<string, string>; published?: string };

/** Without it there is no primary, and nothing is rotated. */
export interface Rotation {
  catalog: Catalog;
  nextPasswords: Map<string, string>;
}

const roleOf = (secret?: Secret): string | undefined => secret?.metadata.annotations?.[annotations.roleName];

function nextPasswordOf(role: WantedRole, login: Login, { catalog, nextPasswords }: Rotation): string | undefined {
  if (!role.overlap) return newPassword();
  const next = nextPasswords.get(role.name);
  const other = catalog.roles.find(({ name }) => name === otherLoginOf(role, login));
  return next && other?.attributes.login && verifies(other.verifier, next) ? next : undefined;
}

/** Keeps what the Secret has, whoever put it there, until it is due. */
function generatedLogin(role: WantedRole, live: Secret | undefined, now: number, rotation?: Rotation): Login {
  const login = loginIn(live, role);
  if (!login) return { username: role.name, password: newPassword(), rotatedAt: timestamp(now) };
  const next = rotation && isRotationDue(role, login, now) && nextPasswordOf(role, login, rotation);
  return next ? rotated(role, login, next, now) : login;
}

function passwordsOf(role: WantedRole, login: Login, now: number, rotation?: Rotation): Map<string, string> {
  const passwords = new Map([[login.username, login.password]]);
  const next = rotation?.nextPasswords.get(role.name);
  // This is what ends the old password.
  return next && !isOverlapping(login, now) ? passwords.set(otherLoginOf(role, login), next) : passwords;
}

async function publish(role: WantedRole, tools: Tools, rotation?: Rotation): Promise<PublishedRole> {
  const { observation, kube } = tools;
  const { cluster, now } = observation;
  const isShared = role.origin === 'infrastructure' && role.passwordSecret;
  const given =
    role.passwordSecret &&
    (await readSecret(tools, role.passwordSecret, isShared ? tools.operatorNamespace : undefined)).required('password');
  // A password that opens every cluster is not put where one cluster's users can read it.
  if (isShared && given) return { ...role, passwords: new Map([[role.name, given]]) };
  if (!serviceOf(cluster, role)) throw new Refusal('NoService', `the cluster has no Service ${role.secret?.service}`);

  const name = secretNameOf(cluster, role);
  const ca = secretText(childOf(observation, 'Secret', names.tlsSecret(cluster.name)), 'ca.crt');
  // Under the name that it had before, if secret.name was edited.
  const former = publishedSecrets(observation).find(
    (each) => roleOf(each) === role.name && each.metadata.name !== name,
  );
  const loginFor = (live?: Secret): Login =>
    given ? { username: role.name, password: given } : generatedLogin(role, live ?? former, now, rotation);
  const cached = childOf(observation, 'Secret', name);
  if (cached?.metadata.deletionTimestamp)
    throw new Refusal('SecretDeleted', `the Secret ${name} is still being deleted`);
  let login = loginFor(cached);
  if (!matchesSecret(roleSecret(cluster, role, login, ca), cached)) {
    const live = await readOwn({ kind: 'Secret', name, namespace: cluster.namespace }, tools);
    const isOthers = name.startsWith(`${cluster.name}.`) || (roleOf(live) ?? role.name) !== role.name;
    if (isOthers) throw new Refusal('NameTaken', `the name of the Secret ${name} is taken`);
    login = loginFor(live);
    await kube.apply(roleSecret(cluster, role, login, ca), live && exactReferenceTo(live));
  }
  if (former) await kube.remove(referenceTo(former));
  return { ...role, passwords: passwordsOf(role, login, now, rotation), published: name };
}

/** Gives a role that logs in its password, and its Secret. What only this role lacks becomes its problem. */
export async function publishRole(role: WantedRole, tools: Tools, rotation?: Rotation): Promise<PublishedRole> {
  if (role.problem || role.ensure === 'absent' || !attributesOf(role.flags).login) return role;
  return publish(role, tools, rotation).catch((error: unknown) => ({ ...role, problem: asProblem(error) }));
}
