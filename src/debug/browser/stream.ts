import { useEffect, useState } from 'preact/hooks';
import type { Patch } from '../views.ts';

const RECONNECT_MS = 1000;
/** Three heartbeats. A forwarded port can go silent without closing. */
const SILENCE_MS = 10_000;

export interface Stream<Item> {
  status: 'connecting' | 'live' | 'standby' | 'stale';
  items: ReadonlyMap<string, Item>;
  /** The operator's time at the last event, and how far its clock is ahead of ours. */
  heardAt?: number;
  skewMs: number;
}

function subscribe<Item>(
  path: string,
  onPatch: (patch: Patch<Item>, isFirst: boolean) => void,
  onLoss: () => void,
): () => void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  const after = (ms: number, act: () => void): void => {
    clearTimeout(timer);
    timer = setTimeout(act, ms);
  };
  // EventSource reconnects by itself, but neither after a refusal nor after silence.
  const lose = (): void => {
    source?.close();
    onLoss();
    after(RECONNECT_MS, connect);
  };
  const connect = (): void => {
    let isFirst = true;
    source = new EventSource(path);
    source.addEventListener('error', lose);
    source.addEventListener('message', ({ data }: MessageEvent<string>) => {
      const patch = JSON.parse(data) as Patch<Item>;
      onPatch(patch, isFirst);
      isFirst = false;
      if (patch.operator.leading) return after(SILENCE_MS, lose);
      // A new connection may be forwarded to the replica that leads.
      source?.close();
      after(2 * RECONNECT_MS, connect);
    });
    after(SILENCE_MS, lose);
  };
  // A browser allows six connections to one address, so a tab that is not looked at gives its own up.
  const followVisibility = (): void => {
    source?.close();
    clearTimeout(timer);
    if (document.hidden) onLoss();
    else connect();
  };
  document.addEventListener('visibilitychange', followVisibility);
  if (!document.hidden) connect();
  return () => {
    document.removeEventListener('visibilitychange', followVisibility);
    source?.close();
    clearTimeout(timer);
  };
}

export function useStream<Item>(path: string): Stream<Item> {
  const [stream, setStream] = useState<Stream<Item>>({ status: 'connecting', items: new Map(), skewMs: 0 });
  useEffect(() => {
    const apply = ({ operator, put, drop }: Patch<Item>, isFirst: boolean): void =>
      setStream((before) => {
        const items = new Map([...(isFirst ? [] : before.items), ...put]);
        for (const key of drop) items.delete(key);
        const status = operator.leading ? 'live' : 'standby';
        return { status, items, heardAt: operator.now, skewMs: operator.now - Date.now() };
      });
    return subscribe(path, apply, () => setStream((before) => ({ ...before, status: 'stale' })));
  }, [path]);
  return stream;
}

/** The operator's time. It stands still while the stream is stale, since no countdown is known to go on. */
export function useClock({ status, heardAt, skewMs }: Stream<unknown>, everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return status === 'stale' && heardAt ? heardAt : Date.now() + skewMs;
}
