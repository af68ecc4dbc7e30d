import type { Login } from '../../api/postgres/contract/files.ts';
import { REPLICATION_ROLE } from '../../api/postgres/names.ts';
import type { SSHSource, Standby } from '../../api/postgres/source-spec.ts';
import type { SSHLogin } from '../../runtimes/hosts/ssh.ts';
import { Refusal } from '../common/actor.ts';
import { type Reader, readSecret, type UserSecret } from '../common/read-secret.ts';
import type { Tools } from './actor.ts';

// The user's Secrets have no label of ours, so no cache holds them.

export const readIfNamed = (tools: Tools, name?: string): Promise<UserSecret> | undefined =>
  name ? readSecret(tools, name) : undefined;

function sslmodeOf(secret: UserSecret, otherwise: string): string {
  const mode = secret.optional('sslmode') ?? otherwise;
  if (/^(disable|allow|prefer|require|verify-ca|verify-full)$/.test(mode)) return mode;
  throw new Refusal('BadSecret', "the Secret's sslmode is not one of PostgreSQL's");
}

export async function readConnection(tools: Reader, name: string): Promise<Login> {
  const secret = await readSecret(tools, name);
  const ca = secret.optional('ca.crt');
  const uri = secret.optional('host') ? undefined : secret.optional('uri');
  const sslmode = sslmodeOf(secret, ca ? 'verify-full' : 'require');
  if (uri) return { uri, ca, parameters: { sslmode } };
  const [port, password, dbname] = ['port', 'password', 'dbname'].map((key) => secret.optional(key));
  return {
    ca,
    parameters: { host: secret.required('host'), port, user: secret.required('username'), password, dbname, sslmode },
  };
}

export async function readPrimary(tools: Tools, primary: NonNullable<Standby['primary']>): Promise<Login> {
  const secret = await readSecret(tools, primary.credentialsSecret);
  const ca = (await readIfNamed(tools, primary.caSecret))?.required('ca.crt') ?? secret.optional('ca.crt');
  const address = {
    host: primary.host,
    port: String(primary.port),
    sslmode: sslmodeOf(secret, ca ? 'verify-full' : 'require'),
  };
  const certificate = secret.optional('replication.crt');
  if (certificate)
    return {
      ca,
      certificate,
      key: secret.required('replication.key'),
      parameters: { ...address, user: REPLICATION_ROLE },
    };
  const [user, password] = [secret.required('username'), secret.required('password')];
  if (/[\r\n]/.test(user + password))
    throw new Refusal('BadSecret', `the login in the Secret ${primary.credentialsSecret} has a line break`);
  return { ca, parameters: { ...address, user, password } };
}

export async function readSSHLogin(
  tools: Reader,
  { host, port, credentialsSecret }: Omit<SSHSource, 'path'>,
): Promise<SSHLogin> {
  const secret = await readSecret(tools, credentialsSecret);
  const password = secret.optional('password');
  const privateKey = password ? secret.optional('privateKey') : secret.required('privateKey');
  return {
    host,
    port,
    username: secret.required('username'),
    password,
    privateKey,
    knownHosts: secret.optional('knownHosts') ?? '',
  };
}
