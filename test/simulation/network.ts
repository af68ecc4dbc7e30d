import { PassThrough } from 'node:stream';
import { Failure } from './model/failure.ts';
import { execute } from './model/programs.ts';
import { SECOND, sleep } from './model/time.ts';

const PATH = /^\/(?:api\/v1|apis\/[^/]+\/[^/]+)(?:\/namespaces\/[^/]+)?\/([^/]+)(?:\/([^/]+))?/;

const throughJson = (value) => value && JSON.parse(JSON.stringify(value));
const matches = (object, selector) => {
  const [label, value] = selector?.split('=') ?? [];
  const found = object?.metadata.labels?.[label];
  return !!object && (!label || (found !== undefined && found === (value ?? found)));
};
const hasFields = (object, selector) =>
  (selector?.split(',') ?? [])
    .map((term) => term.split('='))
    .every(([path, value]) => path.split('.').reduce((inner, key) => inner?.[key], object) === value);

function parse({ path, query = {}, body, ...call }) {
  const [, plural, name] = PATH.exec(path);
  return { ...call, ...query, plural, name: name && decodeURIComponent(name), body: throughJson(body) };
}

/**
 * What lies between one operator process and the world. Each call takes time, and may fail or lose its answer.
 * `listener` is told of each command line, of each call that may change something, and of each write that did.
 */
export class Network {
  /** When each broken watch broke. */
  brokenSince = new Map();
  #world;
  #listener;
  #calls = new Set();
  #watches = new Set();
  #isClosed = false;

  constructor(world, listener) {
    this.#world = world;
    this.#listener = listener;
  }

  get isIdle() {
    return this.#calls.size === 0;
  }

  answerCalls() {
    for (const call of this.#calls) call();
  }

  deliverWatches() {
    for (const watch of this.#watches) this.#deliver(watch);
  }

  /** The process has died. What it had sent may still arrive, but it hears and sends nothing more. */
  close() {
    this.#isClosed = true;
    this.#watches.clear();
  }

  request(call) {
    const request = parse(call);
    const isList = !request.method && !request.name;
    const answer = () => {
      if (request.method) this.#listener.arrived({ request });
      return throughJson(isList ? this.#list(request) : this.#answer(request));
    };
    return this.#send(this.#travel(answer, request.method && 'writes'), call.signal);
  }

  watch(call) {
    const { plural, labelSelector, resourceVersion } = parse(call);
    const stream = new PassThrough();
    this.#watches.add({ plural, labelSelector, stream, next: Number(resourceVersion) });
    return Promise.resolve(stream);
  }

  exec(request, signal) {
    const { instance, command } = request;
    this.#listener.commandLine(command.join(' '));
    const wrote = (action) => this.#listener.wrote({ action, instance, text: `${action} on ${instance}` }, this);
    const answer = () => {
      this.#listener.arrived({ exec: request });
      return execute(this.#world, request, wrote);
    };
    return this.#send(this.#travel(answer, 'commands'), signal);
  }

  log(instance, signal) {
    const answer = () => this.#world.containers.get(`${instance}-0`)?.log ?? '';
    return this.#send(this.#travel(answer, 'commands'), signal);
  }

  #send(journey, signal) {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) return;
      signal?.throwIfAborted();
      const abort = () => reject(signal.reason);
      signal?.addEventListener('abort', abort);
      const end = (settle, value) => {
        this.#calls.delete(step);
        signal?.removeEventListener('abort', abort);
        if (!this.#isClosed) settle(value);
      };
      const step = () => {
        try {
          const { done, value } = journey.next();
          if (done) end(resolve, value);
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          end(reject, error);
        }
      };
      this.#calls.add(step);
    });
  }

  *#travel(arrive, traffic) {
    const world = this.#world;
    const isHit = (trouble) => world.suffers(trouble) && world.random.chance(0.5);
    if (world.suffers('the network is slow')) yield* sleep(world.random.between(0, SECOND / 2));
    if (isHit(`${traffic} fail`)) throw new Failure('the server is unavailable', 503);
    const result = arrive();
    const answer = result?.next ? yield* result : result;
    if (isHit(`${traffic} lose their answers`)) throw new Failure('socket hang up');
    return answer;
  }

  #isBroken(plural) {
    return this.#world.suffers(`the watch of ${plural} is broken`);
  }

  #list({ plural, labelSelector, fieldSelector }) {
    const { api } = this.#world;
    if (this.#isBroken(plural)) throw new Failure('the server is unavailable', 503);
    this.brokenSince.delete(plural);
    const items = [...api.collection(plural).values()].filter(
      (object) => matches(object, labelSelector) && hasFields(object, fieldSelector),
    );
    return { metadata: { resourceVersion: String(api.changes.length) }, items };
  }

  #answer(request) {
    const { api } = this.#world;
    const count = api.changes.length;
    const answer = api.answer(request);
    if (api.changes.length === count) return answer;
    const { before, object } = api.changes[count];
    const action = request.method === 'DELETE' ? 'delete' : before ? 'change' : 'create';
    const text = `${action} ${object.kind} ${object.metadata.name}`;
    this.#listener.wrote({ action, before, object, body: request.body, text }, this);
    return answer;
  }

  #deliver(watch) {
    const { plural, labelSelector, stream } = watch;
    const { changes } = this.#world.api;
    const send = (type, object) => stream.write(`${JSON.stringify({ type, object })}\n`);
    if (this.#isBroken(plural)) {
      send('ERROR', { code: 500, message: 'the watch was closed' });
      this.#watches.delete(watch);
      this.brokenSince.set(plural, Date.now());
      return;
    }
    if (watch.next === changes.length || this.#world.suffers(`the watch of ${plural} is behind`)) return;
    for (const { before, object, isGone } of changes.slice(watch.next).filter((each) => each.plural === plural)) {
      const wasSeen = matches(before, labelSelector);
      if (!isGone && matches(object, labelSelector)) send(wasSeen ? 'MODIFIED' : 'ADDED', object);
      else if (wasSeen) send('DELETED', object);
    }
    watch.next = changes.length;
  }
}
