import { isStandby } from '../../api/cluster.ts';
import { DEFAULT_ROLE, names } from '../../api/names.ts';
import { type Live, secretText } from '../../api/objects.ts';
import { childOf, type Observation } from '../../api/observation.ts';
import { areUsableCertificates } from '../../builders/certificate-checks.ts';
import { secret } from '../../builders/child.ts';
import { roleSecret } from '../../builders/role-secret.ts';
import { CA_KEYS, TLS_KEYS, textsOf } from '../../builders/tls-secrets.ts';
import { matchesSecret } from './drift.ts';
import { writerOf } from './health.ts';
import type { Rule } from './rule.ts';

type Secret = Live<'Secret'> | undefined;

export const certificates: Rule = (observation) => {
  const { cluster, now } = observation;
  const [caName, tlsName] = [names.caSecret(cluster.name), names.tlsSecret(cluster.name)];
  const [ca, tls] = [childOf(observation, 'Secret', caName), childOf(observation, 'Secret', tlsName)];
  const inForce =
    matchesSecret(secret(cluster, caName, textsOf(ca, CA_KEYS)), ca) &&
    matchesSecret(secret(cluster, tlsName, textsOf(tls, TLS_KEYS)), tls);
  if (inForce && areUsableCertificates(cluster, ca, tls, now)) return undefined;
  return { reason: 'Issuing certificates', command: { type: 'EnsureCertificates', subject: tlsName } };
};

function defaultRoleSecret(observation: Observation): { live: Secret; inForce: boolean; ca: string } {
  const { cluster } = observation;
  const live = childOf(observation, 'Secret', names.roleSecret(cluster.name, DEFAULT_ROLE));
  const ca = secretText(childOf(observation, 'Secret', names.caSecret(cluster.name)), 'ca.crt');
  const password = secretText(live, 'password');
  return { live, ca, inForce: password !== '' && matchesSecret(roleSecret(cluster, DEFAULT_ROLE, password, ca), live) };
}

export const defaultRole: Rule = (observation) => {
  const role = DEFAULT_ROLE;
  const { live, inForce, ca } = defaultRoleSecret(observation);
  // A standby cluster has its source's roles, and cannot change them.
  if (!ca || isStandby(observation.cluster)) return undefined;
  if (!inForce)
    return { reason: `Writing the Secret of role ${role}`, command: { type: 'EnsureRoleSecret', subject: role, role } };
  const applied = observation.cluster.status.roles?.find(({ name }) => name === role);
  const leader = writerOf(observation);
  const timeline = leader?.process?.member?.timeline;
  // A failover may have lost the last change of password, so each new primary is told again.
  const secretVersion = `${live?.metadata.resourceVersion}/${timeline}`;
  if (!leader || !timeline || applied?.secretVersion === secretVersion) return undefined;
  const command = { subject: role, role, primary: leader.name, secretVersion };
  return { reason: `Setting up role ${role} and its database`, command: { type: 'EnsureRole', ...command } };
};
