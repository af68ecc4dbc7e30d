import type { Writable } from 'node:stream';
import type { OperatorView, Patch } from './views.ts';

/** With nothing to say it still speaks this often, so that the page can tell quiet from stale. */
const HEARTBEAT_MS = 3000;
/** A client that has read nothing for this long is cut off. */
export const PATIENCE_MS = 30_000;

export interface Topic {
  everyMs: number;
  operator: () => OperatorView;
  /** An item that has not changed must be the same object as before. */
  items: () => ReadonlyMap<string, unknown>;
}

/**
 * Sends how a collection changes, as server-sent events. Nothing is queued: a client that is behind is skipped, and
 * later gets one patch for all that it missed. So it holds at most one patch in memory.
 */
export function streamEvents(client: Writable, topic: Topic, onError: (error: unknown) => void): void {
  let sent: ReadonlyMap<string, unknown> = new Map();
  let last: OperatorView | undefined;

  const send = (): void => {
    const operator = topic.operator();
    const quietMs = operator.now - (last?.now ?? 0);
    if (client.writableNeedDrain) {
      if (quietMs > PATIENCE_MS) client.destroy();
      return;
    }
    const items = topic.items();
    const put = [...items].filter(([key, item]) => sent.get(key) !== item);
    const drop = [...sent.keys()].filter((key) => !items.has(key));
    if (put.length + drop.length === 0 && operator.leading === last?.leading && quietMs < HEARTBEAT_MS) return;
    const patch: Patch<unknown> = { operator, put, drop };
    client.write(`data: ${JSON.stringify(patch)}\n\n`);
    [sent, last] = [items, operator];
  };
  const sendSafely = (): void => {
    try {
      send();
    } catch (error) {
      onError(error);
      client.destroy();
    }
  };

  const timer = setInterval(sendSafely, topic.everyMs);
  client.once('close', () => clearInterval(timer));
  sendSafely();
}
