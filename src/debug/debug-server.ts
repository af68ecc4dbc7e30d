import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { engineFor, engines } from '../engines/engines.ts';
import { namesForKey } from '../kube/cache.ts';
import type { Graph } from '../machines/graph/types.ts';
import { streamEvents, type Topic } from './event-stream.ts';
import type { Fleet } from './fleet.ts';
import { type OperatorView, VIEW_KEY } from './views.ts';

export const MAX_STREAMS = 32;
const MAX_CONNECTIONS = 96;

/** Any other name may be one that a foreign page has pointed at this address. */
const LOCAL_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?$/i;

const HEADERS = new Map(
  Object.entries({
    'content-security-policy':
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
      "worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    'cross-origin-resource-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-store',
  }),
);

const ASSETS = new Map<string, [file: string, type: string]>([
  ['/', ['index.html', 'text/html']],
  ['/app.js', ['app.js', 'text/javascript']],
  ['/app.css', ['app.css', 'text/css']],
  ['/icon.svg', ['icon.svg', 'image/svg+xml']],
  ['/layout-worker.js', ['layout-worker.js', 'text/javascript']],
]);

export interface DebugSources {
  fleet: Fleet;
  isLeading: () => boolean;
  /** The directory of the built page. */
  assets: URL;
}

function refuse(response: ServerResponse, status: number, why: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${why}\n`);
}

function sendJSON(response: ServerResponse, body: unknown): void {
  const text = JSON.stringify(body);
  response.writeHead(200, { 'content-type': 'application/json' }).end(text);
}

async function sendFile(response: ServerResponse, file: URL, type: string): Promise<void> {
  const content = createReadStream(file);
  await once(content, 'open');
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8` });
  // A client that leaves is no fault.
  await pipeline(content, response).catch(() => undefined);
}

/** The chart of the cluster with that key. */
const graphFor = (key: string): Graph =>
  engineFor(
    namesForKey(
      key,
      engines.map(({ names }) => names),
    ).kind,
  ).graph;

class Routes {
  readonly #sources: DebugSources;
  #streams = 0;

  constructor(sources: DebugSources) {
    this.#sources = sources;
  }

  async answer({ method, headers, url = '' }: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of HEADERS) response.setHeader(name, value);
    if (!LOCAL_HOST.test(headers.host ?? '')) return refuse(response, 403, 'only localhost may be the Host');
    if (method !== 'GET') return refuse(response.setHeader('allow', 'GET'), 405, 'this endpoint is read-only');
    const [path = '', query] = url.split('?');
    const asset = ASSETS.get(path);
    if (asset) return sendFile(response, new URL(asset[0], this.#sources.assets), asset[1]);
    if (path === '/api/chart') return sendJSON(response, graphFor(new URLSearchParams(query).get('cluster') ?? ''));
    const [, cluster, id] = /^\/api\/clusters\/([^/]+\/[^/]+)\/timeline\/(\d+)$/.exec(path) ?? [];
    if (cluster) return this.#readEntry(response, cluster, Number(id));
    const [isKnown, key] = /^\/api\/clusters(?:\/([^/]+\/[^/]+))?$/.exec(path) ?? [];
    if (!isKnown) return refuse(response, 404, 'not found');
    return headers.accept?.includes('text/event-stream') ? this.#stream(response, key) : this.#read(response, key);
  }

  #operator(): OperatorView {
    return { leading: this.#sources.isLeading(), now: Date.now() };
  }

  #read(response: ServerResponse, key?: string): void {
    const [{ fleet }, operator] = [this.#sources, this.#operator()];
    if (!key) return sendJSON(response, { ...operator, clusters: [...fleet.rows().values()] });
    const found = fleet.cluster(key);
    if (found) return sendJSON(response, { ...operator, ...found.view, timeline: found.timeline });
    refuse(response, 404, operator.leading ? 'there is no such cluster' : 'this replica is not the leader');
  }

  #readEntry(response: ServerResponse, key: string, id: number): void {
    const entry = this.#sources.fleet.linkedEntry(key, id);
    if (entry) sendJSON(response, entry);
    else refuse(response, 404, 'there is no such entry');
  }

  #stream(response: ServerResponse, key?: string): void {
    if (this.#streams >= MAX_STREAMS) return refuse(response, 503, 'too many are watching');
    this.#streams += 1;
    response.once('close', () => (this.#streams -= 1));
    const { fleet } = this.#sources;
    const operator = (): OperatorView => this.#operator();
    const topic: Topic = key
      ? { operator, everyMs: 200, items: () => this.#itemsOf(key) }
      : { operator, everyMs: 1000, items: () => fleet.rows() };
    streamEvents(response.writeHead(200, { 'content-type': 'text/event-stream' }), topic, fleet.onError);
  }

  /** Empty while there is no such cluster, so that a page can wait for one. */
  #itemsOf(key: string): Map<string, unknown> {
    const found = this.#sources.fleet.cluster(key);
    const items = new Map<string, unknown>(found?.timeline.map((entry) => [String(entry.id), entry]));
    return found ? items.set(VIEW_KEY, found.view) : items;
  }
}

/** On the loopback alone, so that reaching it takes the right to forward a port. */
export async function serveDebug(port: number, sources: DebugSources): Promise<Server> {
  const routes = new Routes(sources);
  const server = createServer((request, response) => {
    // Each request that is sent ahead of its turn would have its whole answer held in memory.
    if (!response.socket) return void request.socket.destroy();
    routes.answer(request, response).catch((error: unknown) => {
      sources.fleet.onError(error);
      if (response.headersSent) response.destroy();
      else refuse(response, 500, "the operator's log has the error");
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = 60_000;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server.on('error', sources.fleet.onError);
}
