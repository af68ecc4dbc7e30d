import type { CopySecrets } from '../../actors/common/copy-secrets.ts';
import { type CopyAddress, isSameCopy } from '../../builders/common/published-secret.ts';
import { digest } from '../../lib/digest.ts';
import { MINUTE, SECOND } from '../../lib/time.ts';
import { type CommonObservation, publishedSecrets } from '../../observe/common/observation.ts';
import type { ReportedProblem } from '../cluster/progress.ts';
import type { CommonRule, Decision } from '../cluster/types.ts';
import { pollEvery } from './polling.ts';

/** Namespaces and the copies are not watched, so a change of either is noticed within this. */
const HEALTHY_POLL_MS = MINUTE;
const FAILING_POLL_MS = 10 * SECOND;

const versionOfOriginal = (observation: CommonObservation, { name }: CopyAddress): string | undefined =>
  publishedSecrets(observation).find(({ metadata }) => metadata.name === name)?.metadata.resourceVersion;

export function secretCopyProblem({ cluster }: CommonObservation): ReportedProblem | undefined {
  const copy = cluster.status.secretCopies?.find(({ problem }) => problem);
  return (
    copy && {
      cause: 'SecretNotCopied',
      stalled: true,
      reason: `The Secret ${copy.name} is not copied to ${copy.namespace}: ${copy.problem}`,
    }
  );
}

export function keepCopies(observation: CommonObservation, wanted: CopyAddress[]): Decision<CopySecrets>[] {
  if (wanted.length === 0 && !observation.cluster.status.secretCopies) return [];
  const poll = { key: 'copies', version: digest(wanted.map((each) => [each, versionOfOriginal(observation, each)])) };
  const everyMs = secretCopyProblem(observation) ? FAILING_POLL_MS : HEALTHY_POLL_MS;
  return pollEvery(observation, poll, everyMs, { type: 'CopySecrets', wanted }, 'Checking the copies of Secrets');
}

export function awaitCopies(observation: CommonObservation, wanted: CopyAddress[]): Decision | undefined {
  const copies = observation.cluster.status.secretCopies ?? [];
  const isSettled = (address: CopyAddress): boolean =>
    copies.some(
      (copy) => isSameCopy(copy, address) && (copy.problem ?? copy.version === versionOfOriginal(observation, address)),
    );
  return copies.length === wanted.length && wanted.every(isSettled)
    ? undefined
    : { reason: 'Copying Secrets to other namespaces' };
}

/** Whatever `deletionPolicy` says, since nobody would keep them current, or hear that a namespace has withdrawn. */
export const removeSecretCopies: CommonRule<CopySecrets> = ({ cluster }) =>
  cluster.status.secretCopies && {
    reason: 'Removing the copies of Secrets',
    command: { type: 'CopySecrets', subject: 'copies', wanted: [] },
  };
