import { sleep } from '../e2e/support/kube.ts';
import { scrape, systemOperator } from '../e2e/support/operator.ts';

const MOST_HOURS = 6;
/** Kubernetes' own watches back off for up to this long, and until then its pods and Services are not as they say. */
const AFTER_OUTAGE_MS = 60_000;

/** What status says, or nothing while the operator or the API server is down and it cannot be kept true. */
async function saysAvailable(db, state) {
  await db.resource().catch(() => (state.outageAt = Date.now()));
  if (Date.now() - state.outageAt < AFTER_OUTAGE_MS) return undefined;
  const { status } = await scrape(await systemOperator.leader(), '/readyz');
  return status === 200 ? (await db.status()).Available === 'True' : undefined;
}

/** Notes again and again whether status says Available, and whether a new connection commits. */
export function watchStatus(db) {
  const [samples, end] = [[], Date.now() + MOST_HOURS * 3600_000];
  const state = { isStopped: false, outageAt: 0 };
  const loop = async () => {
    while (!state.isStopped && Date.now() < end) {
      const [said, commits] = await Promise.all([
        saysAvailable(db, state).catch(() => undefined),
        // It needs new room on the disk, as an insert does only now and then.
        db.queryOnce('CREATE TEMPORARY TABLE attempt AS SELECT 1', 'rw', { query_timeout: 3000 }).then(
          () => true,
          () => false,
        ),
      ]);
      samples.push({ at: Date.now(), said, commits });
      await sleep(1000);
    }
  };
  const running = loop();
  return { samples, stop: () => Object.assign(state, { isStopped: true }) && running };
}
