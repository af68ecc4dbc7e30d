import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';

export interface Health {
  isReady: () => boolean;
  registry: Registry;
}

async function answer(
  path: string,
  { isReady, registry }: Health,
): Promise<[status: number, body: string, type?: string]> {
  switch (path) {
    case '/healthz':
      return [200, 'ok\n'];
    case '/readyz':
      return isReady() ? [200, 'ok\n'] : [503, 'the watch cache is not current\n'];
    case '/metrics':
      return [200, await registry.metrics(), registry.contentType];
    default:
      return [404, 'not found\n'];
  }
}

export async function serveHealth(port: number, health: Health): Promise<Server> {
  const server = createServer((request, response) => {
    answer(request.url?.split('?')[0] ?? '', health).then(
      ([status, body, type = 'text/plain']) => response.writeHead(status, { 'content-type': type }).end(body),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(port), 'listening');
  return server;
}
