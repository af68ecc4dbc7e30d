import { api, get } from './kube.ts';
import { objectPath } from './product.ts';

export const putSecret = (namespace, name, stringData) =>
  api.json({
    method: 'PATCH',
    path: objectPath({ kind: 'Secret', namespace, name }),
    query: { fieldManager: 'test', force: 'true' },
    contentType: 'application/apply-patch+yaml',
    body: { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData },
  });

export async function secretTexts(namespace, name) {
  const { data } = await get('Secret', namespace, name);
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

/** Gives a namespace the Secrets that `scripts/local up --with` made. */
export async function borrowSecrets(namespace, ...names) {
  for (const name of names) await putSecret(namespace, name, await secretTexts('default', name));
}
