import { secretText } from '../../api/common/objects.ts';
import { type CommonTools, Refusal } from './actor.ts';

export interface Reader {
  kube: Pick<CommonTools['kube'], 'get'>;
  observation: Pick<CommonTools['observation'], 'cluster'>;
}

export interface UserSecret {
  optional(key: string): string | undefined;
  required(key: string): string;
}

export async function readSecret(
  { kube, observation }: Reader,
  name: string,
  namespace = observation.cluster.namespace,
): Promise<UserSecret> {
  const live = await kube.get({ kind: 'Secret', namespace, name });
  if (!live) throw new Refusal('SecretMissing', `the Secret ${name} does not exist`);
  // A value that was made from a file has what its editor added.
  const optional = (key: string): string | undefined =>
    secretText(live, key)
      .replace(/^\uFEFF|[\r\n]+$/g, '')
      .replaceAll('\r\n', '\n') || undefined;
  const required = (key: string): string => {
    const value = optional(key);
    if (!value) throw new Refusal('BadSecret', `the Secret ${name} has no key ${key}`);
    if (value.includes('\0')) throw new Refusal('BadSecret', `${key} in the Secret ${name} is not text`);
    return value;
  };
  return { required, optional: (key) => optional(key) && required(key) };
}
