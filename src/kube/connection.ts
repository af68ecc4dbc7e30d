import type { IncomingMessage } from 'node:http';
import { Agent, type RequestOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node';
import { type Address, type Kind, kinds } from '../api/common/objects.ts';
import { messageOf } from '../lib/message.ts';

const REQUEST_DEADLINE_MS = 15_000;
const LONGEST_RETRY_AFTER_MS = 300_000;

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** Kubernetes will not take this, however often it is sent. A field that it does not know is answered with a 500. */
export function isRefused(error: unknown): boolean {
  return hasStatus(error, 400, 403, 413, 422) || messageOf(error).includes('failed to create typed patch');
}

export function defaultKubeConfig(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromDefault();
  return config;
}

export function usable(config: KubeConfig): KubeConfig {
  // With nothing configured, the client makes up a plain HTTP server on localhost.
  if (!config.getCurrentCluster()?.server.startsWith('https://')) {
    throw new Error('no Kubernetes cluster is configured: set KUBECONFIG, or run in a pod');
  }
  return config;
}

export const loadKubeConfig = (): KubeConfig => usable(defaultKubeConfig());

export function collectionPath(kind: Kind, namespace?: string): string {
  const { apiVersion, plural } = kinds[kind];
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return namespace ? `${root}/namespaces/${encodeURIComponent(namespace)}/${plural}` : `${root}/${plural}`;
}

export function objectPath({ kind, namespace, name }: Address): string {
  return `${collectionPath(kind, namespace)}/${encodeURIComponent(name)}`;
}

export interface Call {
  method?: string;
  path: string;
  query?: Record<string, string | undefined>;
  body?: unknown;
  contentType?: string;
  signal?: AbortSignal;
  deadlineMs?: number;
}

/** Plain JSON over the client's credentials: its own serializer drops fields, and it reconnects for each request. */
export class Connection {
  readonly config: KubeConfig;
  readonly #agent = new Agent({ keepAlive: true, timeout: 30_000 });
  /** An API server that is overloaded says when to come back, and no request is sent before then. */
  #quietUntil = 0;

  constructor(config: KubeConfig) {
    this.config = config;
  }

  /** The response, with its body unread. The deadline covers the body too. */
  async open(call: Call): Promise<IncomingMessage> {
    while (performance.now() < this.#quietUntil)
      await sleep(this.#quietUntil - performance.now(), undefined, { signal: call.signal });
    const cluster = this.config.getCurrentCluster();
    const options: RequestOptions = {
      method: call.method ?? 'GET',
      headers: {
        accept: 'application/json',
        'content-type': call.contentType ?? 'application/json',
        'user-agent': 'howdah',
      },
    };
    await this.config.applyToHTTPSOptions(options);
    if (!cluster?.proxyUrl) options.agent = this.#agent;
    const url = new URL(cluster?.server.replace(/\/$/, '') + call.path);
    for (const [key, value] of Object.entries(call.query ?? {})) if (value) url.searchParams.set(key, value);

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(url, { ...options, signal: call.signal }, resolve);
      const deadlineMs = call.deadlineMs ?? REQUEST_DEADLINE_MS;
      const late = (): unknown =>
        outgoing.destroy(new Error(`Kubernetes did not answer within ${deadlineMs / 1000} s`));
      const timer = setTimeout(late, deadlineMs);
      outgoing.on('error', reject).on('close', () => clearTimeout(timer));
      const body = call.body === undefined ? '' : JSON.stringify(call.body);
      // Node would send a DELETE's body, and so its preconditions, with no length.
      outgoing.setHeader('content-length', Buffer.byteLength(body));
      outgoing.end(body);
    });
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    const retryAfterMs = status === 429 ? Number(response.headers['retry-after']) * 1000 : 0;
    if (retryAfterMs > 0)
      this.#quietUntil = Math.max(this.#quietUntil, performance.now() + Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
    const body = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    throw new ApiError(status, isJson ? (JSON.parse(body) as { message: string }).message : `${status} ${body}`);
  }

  async json<T>(call: Call): Promise<T> {
    return JSON.parse(await text(await this.open(call))) as T;
  }
}
