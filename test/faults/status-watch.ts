import { kubectl, list, sleep } from '../e2e/support/kube.ts';
import { scrape, systemOperator } from '../e2e/support/operator.ts';

const MOST_HOURS = 6;

/** What status says, or nothing while the operator or the API server is down and it cannot be kept true. */
async function saysAvailable(db) {
  const { status } = await scrape(await systemOperator.leader(), '/readyz');
  return status === 200 ? (await db.status()).Available === 'True' : undefined;
}

/** After an outage of the API server, Kubernetes' own controllers may take a minute to watch it again. */
async function isServiceBehind({ namespace }) {
  const primaries = await list('Pod', namespace, 'howdah.dev/role=primary');
  const ready = primaries.filter(({ status }) =>
    status.conditions.some((c) => c.type === 'Ready' && c.status === 'True'),
  );
  const slices = ['get', 'endpointslices', '--selector=kubernetes.io/service-name=db-rw'];
  const routed = await kubectl('-n', namespace, ...slices, '--output=jsonpath={..targetRef.uid}');
  return ready.some(({ metadata }) => !routed.includes(metadata.uid));
}

/** Notes again and again whether status says Available, and whether a new connection commits. */
export function watchStatus(db) {
  const [samples, end] = [[], Date.now() + MOST_HOURS * 3600_000];
  const state = { isStopped: false };
  const loop = async () => {
    while (!state.isStopped && Date.now() < end) {
      const [said, commits] = await Promise.all([
        saysAvailable(db).catch(() => undefined),
        // It needs new room on the disk, as an insert does only now and then.
        db.queryOnce('CREATE TEMPORARY TABLE attempt AS SELECT 1', 'rw', { query_timeout: 3000 }).then(
          () => true,
          () => false,
        ),
      ]);
      const isExcused = said && !commits && (await isServiceBehind(db).catch(() => false));
      if (isExcused) console.log(`${new Date().toISOString()} Kubernetes has yet to route to the primary`);
      samples.push({ at: Date.now(), said: isExcused ? undefined : said, commits });
      await sleep(1000);
    }
  };
  const running = loop();
  return { samples, stop: () => Object.assign(state, { isStopped: true }) && running };
}
