import { once } from 'node:events';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { WebSocket, WebSocketServer } from 'ws';
import { api } from './kube.ts';
import { createCA, issue } from './product.ts';

const STATUS_CHANNEL = 3;

/** The command's exit status is held back until `relay` has seen it. Its input is whole only by then. */
async function runCommand(proxy, client, request) {
  client.on('error', () => undefined).pause();
  const options = {};
  await api.config.applyToHTTPSOptions(options);
  const input = [];
  client.on('message', (data) => input.push(data));
  const send = () =>
    new Promise((resolve, reject) => {
      const server = new WebSocket(api.config.getCurrentCluster().server + request.url, client.protocol, options);
      server.on('open', () => client.on('message', (data) => server.send(data)).resume());
      server.on('message', (data) =>
        data[0] === STATUS_CHANNEL && data.length > 1 ? resolve(data) : client.send(data),
      );
      server.on('error', reject).on('close', reject);
      client.on('close', () => server.terminate());
    });
  await proxy.relay(request, input, send).then(
    (status) => client.send(status),
    () => undefined,
  );
  client.close();
}

/**
 * Stands between a client and the real API server. `intercept` may answer a request itself, or leave it hanging, by
 * returning true. `relay` may act before and after a request is sent on, or a command in a pod is run.
 * Setting `muted` on an exchange in `open` swallows its answer, as a dead connection does.
 */
export async function startProxy() {
  const ca = await createCA('proxy', Date.now());
  const { certificate, key } = await issue(ca, 'localhost', Date.now(), ['localhost']);
  const proxy = { intercept: () => false, relay: (_request, _body, send) => send(), requests: [], open: new Set() };

  async function forward(request, response) {
    proxy.requests.push(`${request.method} ${request.url}`);
    if (proxy.intercept(request, response)) return;
    const body = await buffer(request);
    const stop = new AbortController();
    const exchange = { url: request.url, response, muted: false };
    proxy.open.add(exchange);
    response.on('close', () => {
      proxy.open.delete(exchange);
      stop.abort();
    });
    const call = {
      method: request.method,
      path: request.url,
      contentType: request.headers['content-type'],
      signal: stop.signal,
    };
    try {
      const send = () =>
        api.open({ ...call, body: body.length > 0 ? JSON.parse(body) : undefined, deadlineMs: 120_000 });
      const answer = await proxy.relay(request, [body], send);
      response.writeHead(answer.statusCode, { 'content-type': 'application/json' }).flushHeaders();
      for await (const chunk of answer) if (!exchange.muted) response.write(chunk);
      if (!exchange.muted) response.end();
    } catch (error) {
      if (response.headersSent) response.destroy();
      else
        response
          .writeHead(error.status ?? 502, { 'content-type': 'application/json' })
          .end(JSON.stringify({ message: error.message }));
    }
  }

  const server = createServer({ cert: certificate, key }, (request, response) => void forward(request, response));
  new WebSocketServer({ server }).on('connection', (client, request) => void runCommand(proxy, client, request));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cluster = {
    server: `https://localhost:${server.address().port}`,
    'certificate-authority-data': Buffer.from(ca.certificate).toString('base64'),
  };
  proxy.kubeconfig = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'proxy', cluster }],
    users: [{ name: 'proxy', user: {} }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy', user: 'proxy' } }],
    'current-context': 'proxy',
  });
  proxy.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return proxy;
}
