import { names } from '../../api/names.ts';
import { childOf } from '../../api/observation.ts';
import { areUsableCertificates } from '../../builders/certificate-checks.ts';
import { secret } from '../../builders/child.ts';
import { CA_KEYS, TLS_KEYS, textsOf } from '../../builders/tls-secrets.ts';
import { matchesSecret } from './drift.ts';
import type { Rule } from './rule.ts';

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
