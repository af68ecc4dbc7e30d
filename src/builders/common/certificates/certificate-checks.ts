import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { EngineNames } from '../../../api/common/cluster.ts';
import { type Live, secretText } from '../../../api/common/objects.ts';
import { publishedText } from '../../../api/common/published-secret.ts';
import { memoize } from '../../../lib/memoize.ts';
import { DAY, MINUTE } from '../../../lib/time.ts';
import {
  BUNDLES,
  type CertificateNames,
  type CertifiedCluster,
  ownLeavesOf,
  type Secret,
  settlesAtOf,
  type TLSSecrets,
} from './tls-secrets.ts';

const RENEW_BEFORE_MS = 30 * DAY;
const SUCCESSOR_BEFORE_MS = 365 * DAY;
/** For a change to reach every pod that mounts it, applications' too. */
export const SETTLE_MS = 2 * MINUTE;

/** `localhost` is for `kubectl port-forward`. No other issuer is asked for it. */
export const memberNames = ({ serverNames, addresses = [] }: CertificateNames): string[] => [
  ...new Set([...serverNames, ...addresses, 'localhost']),
];

function withKey(secret: Live<'Secret'>, name: string): X509Certificate | undefined {
  try {
    const certificate = new X509Certificate(secretText(secret, `${name}.crt`));
    return certificate.checkPrivateKey(createPrivateKey(secretText(secret, `${name}.key`))) ? certificate : undefined;
  } catch {
    return undefined;
  }
}

interface Facts {
  isCA: boolean;
  expires: number;
  names: string[];
}

function factsOf({ ca, validTo, subjectAltName }: X509Certificate): Facts {
  return { isCA: ca, expires: Date.parse(validTo), names: subjectAltName?.split(', ') ?? [] };
}

// Only facts are kept, since a parsed certificate takes many times the memory of its text.
const parsed = memoize((secret: Live<'Secret'>) => {
  const names = Object.keys(secret.data ?? {}).flatMap((key) => /^(.*)\.key$/.exec(key)?.[1] ?? []);
  const found = names.flatMap((name) => {
    const certificate = withKey(secret, name);
    return certificate ? [[name, factsOf(certificate)] as const] : [];
  });
  return new Map(found);
});

/** The certificate under that name, if it matches its key. */
const certificateIn = (secret: Secret, name: string): Facts | undefined => secret && parsed(secret).get(name);

export const expiryOf = (secret: Secret, name: string): number => certificateIn(secret, name)?.expires || 0;

/** A successor is trusted for eleven months before it signs, so that clients which copied `ca.crt` have it by then. */
export function caStep(ca: Secret, now: number): 'create' | 'prepare' | 'succeed' | undefined {
  const left = (name: string): number => (certificateIn(ca, name)?.isCA ? expiryOf(ca, name) - now : 0);
  if (left('next') > RENEW_BEFORE_MS) return left('ca') > RENEW_BEFORE_MS ? undefined : 'succeed';
  if (left('ca') <= RENEW_BEFORE_MS) return 'create';
  return left('ca') > SUCCESSOR_BEFORE_MS ? undefined : 'prepare';
}

/** Replicas would refuse one that has expired, so the cluster's own takes its place just before. */
export function usableGiven({ given }: TLSSecrets, now: number): Secret {
  return certificateIn(given, 'tls') && Date.parse(secretText(given, 'expires')) > now + SETTLE_MS ? given : undefined;
}

export const pemsIn = (text: string): string[] =>
  text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];

export function wantedTrust(secrets: TLSSecrets, now: number): Record<(typeof BUNDLES)[number], string[]> {
  const own = ['ca.crt', 'next.crt'].flatMap((key) => pemsIn(secretText(secrets.ca, key)));
  return { 'ca.crt': [...pemsIn(secretText(usableGiven(secrets, now), 'ca.crt')), ...own], 'own-ca.crt': own };
}

const hasIssued = memoize((ca: Live<'Secret'>) =>
  memoize((tls: Live<'Secret'>) =>
    memoize((engine: EngineNames) => {
      const issuer = withKey(ca, 'ca');
      return !!issuer && ownLeavesOf(engine).every((name) => withKey(tls, name)?.verify(issuer.publicKey));
    }),
  ),
);

function areLeavesCurrent(cluster: CertifiedCluster, secrets: TLSSecrets, now: number): boolean {
  const { ca, tls } = secrets;
  const given = usableGiven(secrets, now);
  const named = new Set(certificateIn(tls, 'member')?.names);
  const wanted = memberNames(cluster);
  return (
    !!tls &&
    !!ca &&
    hasIssued(ca)(tls)(cluster.engine) &&
    ownLeavesOf(cluster.engine).every((name) => expiryOf(tls, name) - now > RENEW_BEFORE_MS) &&
    named.size === wanted.length &&
    wanted.every((name) => named.has(`${isIP(name) ? 'IP Address' : 'DNS'}:${name}`)) &&
    !!certificateIn(tls, 'tls') &&
    secretText(tls, 'tls.crt') === (given ? secretText(given, 'tls.crt') : secretText(tls, 'member.crt'))
  );
}

/** Without key identifiers, OpenSSL only tries the first CA of a name, so two of one name cannot both be trusted. */
function isAmbiguous(secrets: TLSSecrets, now: number): boolean {
  const [top] = pemsIn(secretText(usableGiven(secrets, now), 'tls.crt')).toReversed();
  if (!top) return false;
  const signed = new X509Certificate(top);
  const isSelfSigned = signed.subject === signed.issuer;
  return pemsIn(secretText(secrets.tls, 'ca.crt')).some((pem) => {
    const root = new X509Certificate(pem);
    const isTaken = isSelfSigned ? root.subject === signed.subject : signed.checkIssued(root);
    return isTaken && !signed.verify(root.publicKey);
  });
}

export type TLSStep = 'replace' | 'trust' | 'wait' | 'issue' | 'distrust';

/**
 * Pods get a Secret at different moments. So a new CA is first only trusted, then used, and the old one is dropped last,
 * with a wait before each. Where nothing works yet, or any more, all is replaced at once.
 */
export function tlsStep(cluster: CertifiedCluster, secrets: TLSSecrets, now: number): TLSStep | undefined {
  const { tls } = secrets;
  const wanted = wantedTrust(secrets, now);
  const trusted = (bundle: string): string[] => pemsIn(secretText(tls, bundle));
  const lacks = BUNDLES.some((bundle) => wanted[bundle].some((pem) => !trusted(bundle).includes(pem)));
  const hasSurplus = BUNDLES.some((bundle) => trusted(bundle).some((pem) => !wanted[bundle].includes(pem)));
  const isCurrent = areLeavesCurrent(cluster, secrets, now);
  const isInUse = cluster.status.firstReadyAt && ownLeavesOf(cluster.engine).every((name) => expiryOf(tls, name) > now);
  if (!isInUse) return lacks || hasSurplus || !isCurrent ? 'replace' : undefined;
  if (lacks) return isAmbiguous(secrets, now) ? 'replace' : 'trust';
  const isSettled = !(Date.parse(settlesAtOf(tls) ?? '') > now);
  if (!isCurrent && expiryOf(tls, 'tls') <= now + SETTLE_MS) return 'issue';
  // If the operator was away when the copies were due, the wait starts again.
  const isHandedOut =
    secrets.copies?.every((copy) => publishedText(copy, 'ca.crt') === secretText(tls, 'ca.crt')) ?? true;
  if (!isCurrent) return isSettled ? (isHandedOut ? 'issue' : 'trust') : 'wait';
  return hasSurplus && isSettled ? 'distrust' : undefined;
}

/** The times at which `caStep` or `tlsStep` may come to another answer. */
export function certificateDeadlines({ engine }: CertifiedCluster, { ca, tls }: TLSSecrets): number[] {
  return [
    expiryOf(ca, 'ca') - SUCCESSOR_BEFORE_MS,
    ...['ca', 'next'].map((name) => expiryOf(ca, name) - RENEW_BEFORE_MS),
    ...ownLeavesOf(engine).map((name) => expiryOf(tls, name) - RENEW_BEFORE_MS),
    expiryOf(tls, 'tls') - SETTLE_MS,
    Date.parse(settlesAtOf(tls) ?? ''),
  ];
}
