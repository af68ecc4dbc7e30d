import { list, run } from '../support.ts';
import { apply } from './subject.ts';

export async function newNamespace(name: string): Promise<string> {
  const namespace = `bench-${name}-${Date.now().toString(36)}`;
  await run('kubectl', ['create', 'namespace', namespace]);
  const secrets = (await list('Secret', 'default')).filter(({ metadata }) => ['s3', 's3-ca'].includes(metadata.name));
  await apply(
    namespace,
    ...secrets.map(({ metadata, data }) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: metadata.name },
      data,
    })),
  );
  return namespace;
}
