import { createHash, createHmac, hash, pbkdf2Sync, randomBytes } from 'node:crypto';
import saslprep from '@mongodb-js/saslprep';

const ITERATIONS = 4096;
const MOST_MATCHES = 50_000;

/** Like libpq, takes a password that SASLprep forbids as it is. */
function normalised(password: string): string {
  try {
    return saslprep(password) || password;
  } catch {
    return password;
  }
}

/** What PostgreSQL stores for a password, so that the password itself never reaches it. */
export function scramVerifier(password: string, salt: Buffer = randomBytes(16)): string {
  const salted = pbkdf2Sync(normalised(password), salt, ITERATIONS, 32, 'sha256');
  const key = (name: string): Buffer => createHmac('sha256', salted).update(name).digest();
  const storedKey = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$${ITERATIONS}:${salt.toString('base64')}$${storedKey}:${key('Server Key').toString('base64')}`;
}

/** Digests of pairs that match. Every role is checked each minute, and PBKDF2 is slow by design. */
const matching = new Set<string>();

/** By Howdah's own number of iterations, since a role may give itself a verifier that would take hours to check. */
export function verifies(verifier: string | null | undefined, password: string): boolean {
  const pair = hash('sha256', JSON.stringify([verifier, password]), 'base64');
  if (matching.has(pair)) return true;
  const salt = /^SCRAM-SHA-256\$\d+:([^$]+)\$/.exec(verifier ?? '')?.[1];
  if (!salt || scramVerifier(password, Buffer.from(salt, 'base64')) !== verifier) return false;
  if (matching.size >= MOST_MATCHES) matching.clear();
  matching.add(pair);
  return true;
}
