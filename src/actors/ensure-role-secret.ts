import { randomBytes } from 'node:crypto';
import { names } from '../api/names.ts';
import { exactReferenceTo, secretText } from '../api/objects.ts';
import { childOf } from '../api/observation.ts';
import { roleSecret } from '../builders/role-secret.ts';
import { type Actor, done } from './actor.ts';
import { readOwn } from './read-own.ts';

/** Keeps the password that the Secret has, whoever put it there, and makes the other keys agree with it. */
export const ensureRoleSecret: Actor<'EnsureRoleSecret'> = async ({ role }, tools) => {
  const { cluster } = tools.observation;
  const live = await readOwn(
    { kind: 'Secret', name: names.roleSecret(cluster.name, role), namespace: cluster.namespace },
    tools,
  );
  const password = secretText(live, 'password') || randomBytes(24).toString('hex');
  const ca = secretText(childOf(tools.observation, 'Secret', names.caSecret(cluster.name)), 'ca.crt');
  await tools.kube.apply(roleSecret(cluster, role, password, ca), live && exactReferenceTo(live));
  return done;
};
