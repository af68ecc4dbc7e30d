import { useEffect, useState } from 'preact/hooks';
import type { Entry } from '../views.ts';

const RETRY_MS = 1000;

interface Link {
  cluster: string;
  at?: string;
  /** The entry, while the timeline lists it. */
  listed?: Entry;
  isLive: boolean;
}

async function fetchEntry(cluster: string, at: string): Promise<Entry | undefined> {
  const response = await fetch(`api/clusters/${cluster}/timeline/${encodeURIComponent(at)}`);
  return response.status === 404 ? undefined : ((await response.json()) as Entry);
}

/** The entry that the address names. It is asked for even while it is listed, since that has the operator keep it. */
export function useLinkedEntry({ cluster, at, listed, isLive }: Link): { chosen?: Entry; isGone: boolean } {
  const [answer, setAnswer] = useState<{ at: string; entry?: Entry }>();
  const [failures, setFailures] = useState(0);
  useEffect(() => {
    if (!at || !isLive) return undefined;
    const outdated = new AbortController();
    fetchEntry(cluster, at).then(
      (entry) => outdated.signal.aborted || setAnswer({ at, entry }),
      () => setTimeout(() => setFailures(failures + 1), RETRY_MS),
    );
    return () => outdated.abort();
  }, [cluster, at, isLive, !listed, failures]);
  const isAnswered = !!at && answer?.at === at;
  const chosen = listed ?? (isAnswered ? answer.entry : undefined);
  return { chosen, isGone: isAnswered && !chosen };
}
