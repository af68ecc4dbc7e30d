import { randomBytes } from 'node:crypto';
import { annotations } from '../../../api/common/names.ts';
import { exactReferenceTo, type Live, referenceTo, secretText } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { attributesOf } from '../../../api/postgres/role-spec.ts';
import { matchesSecret } from '../../../builders/common/drift.ts';
import { roleSecret, secretNameOf, serviceOf } from '../../../builders/postgres/access/role-secret.ts';
import type { WantedRole } from '../../../builders/postgres/access/wanted-access.ts';
import { hasStatus } from '../../../kube/connection.ts';
import { messageOf } from '../../../lib/message.ts';
import { millisecondsOf, timestamp } from '../../../lib/time.ts';
import { childOf, publishedSecrets } from '../../../observe/common/observation.ts';
import { Refusal } from '../../common/actor.ts';
import { readOwn } from '../../common/read-own.ts';
import { readSecret } from '../../common/read-secret.ts';
import type { Tools } from '../actor.ts';

type Secret = Live<'Secret'>;

export type PublishedRole = WantedRole & { password?: string; published?: string };

const roleOf = (secret?: Secret): string | undefined => secret?.metadata.annotations?.[annotations.roleName];

/** Keeps the password that the Secret has, whoever put it there, until it is due. */
function generatedPassword(
  { rotateEvery }: WantedRole,
  live: Secret | undefined,
  now: number,
  mayRotate: boolean,
): { password: string; rotatedAt?: string } {
  const password = secretText(live, 'password');
  const rotatedAt = live?.metadata.annotations?.[annotations.rotatedAt] ?? live?.metadata.creationTimestamp;
  const isDue = mayRotate && rotateEvery && now - Date.parse(rotatedAt ?? '') >= millisecondsOf(rotateEvery);
  return password && !isDue
    ? { password, rotatedAt }
    : { password: randomBytes(24).toString('hex'), rotatedAt: timestamp(now) };
}

async function publish(role: WantedRole, tools: Tools, hasPrimary: boolean): Promise<PublishedRole> {
  const { observation, kube } = tools;
  const { cluster, now } = observation;
  const isShared = role.origin === 'infrastructure' && role.passwordSecret;
  const given =
    role.passwordSecret &&
    (await readSecret(tools, role.passwordSecret, isShared ? tools.operatorNamespace : undefined)).required('password');
  // A password that opens every cluster is not put where one cluster's users can read it.
  if (isShared) return { ...role, password: given };
  if (!serviceOf(cluster, role)) throw new Refusal('NoService', `the cluster has no Service ${role.secret?.service}`);

  const name = secretNameOf(cluster, role);
  const ca = secretText(childOf(observation, 'Secret', names.tlsSecret(cluster.name)), 'ca.crt');
  // Under the name that it had before, if secret.name was edited.
  const former = publishedSecrets(observation).find(
    (each) => roleOf(each) === role.name && each.metadata.name !== name,
  );
  const contentFor = (live?: Secret): Parameters<typeof roleSecret>[2] => ({
    ...(given ? { password: given } : generatedPassword(role, live ?? former, now, hasPrimary)),
    ca,
  });
  const cached = childOf(observation, 'Secret', name);
  if (cached?.metadata.deletionTimestamp)
    throw new Refusal('SecretDeleted', `the Secret ${name} is still being deleted`);
  let content = contentFor(cached);
  if (!matchesSecret(roleSecret(cluster, role, content), cached)) {
    const live = await readOwn({ kind: 'Secret', name, namespace: cluster.namespace }, tools);
    const isOthers = name.startsWith(`${cluster.name}.`) || (roleOf(live) ?? role.name) !== role.name;
    if (isOthers) throw new Refusal('NameTaken', `the name of the Secret ${name} is taken`);
    content = contentFor(live);
    await kube.apply(roleSecret(cluster, role, content), live && exactReferenceTo(live));
  }
  if (former) await kube.remove(referenceTo(former));
  return { ...role, password: content.password, published: name };
}

/** Gives a role that logs in its password, and its Secret. What only this role lacks becomes its problem. */
export async function publishRole(role: WantedRole, tools: Tools, hasPrimary: boolean): Promise<PublishedRole> {
  if (role.problem || role.ensure === 'absent' || !attributesOf(role.flags).login) return role;
  return publish(role, tools, hasPrimary).catch((error: unknown) => {
    if (!(error instanceof Refusal) && !hasStatus(error, 403, 422)) throw error;
    return { ...role, problem: messageOf(error) };
  });
}
