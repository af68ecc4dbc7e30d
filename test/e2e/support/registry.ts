import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';

const ADDRESS = '10.77.0.1';

/** A registry for the local hosts, which has the PostgreSQL image once `published` is set. */
export async function startRegistry() {
  const layout = process.env.HOWDAH_POSTGRES_LAYOUT;
  const [manifest] = JSON.parse(await readFile(join(layout, 'index.json'))).manifests;
  const registry = { published: false };

  async function answer({ url }, response) {
    if (url === '/v2/') return response.end();
    const isManifest = url.includes('/manifests/');
    const [hash] = /[0-9a-f]{64}$/.exec(isManifest ? manifest.digest : url) ?? [];
    if (!hash || !registry.published) return response.writeHead(404).end();
    if (isManifest) response.setHeader('content-type', manifest.mediaType);
    return response.end(await readFile(join(layout, 'blobs/sha256', hash)));
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, ADDRESS), 'listening');
  return Object.assign(registry, {
    image: `${ADDRESS}:${server.address().port}/postgres:17`,
    close: () => server.close().closeAllConnections(),
  });
}
