import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { SimulatedClock } from 'xstate';
import { settingsSchema } from '../../../../src/api/operator/settings.ts';
import { Metrics } from '../../../../src/operator/metrics.ts';
import { RunningCluster } from '../../../../src/operator/running-cluster.ts';
import { Stage, worlds } from '../../../debug/stage.ts';
import { drawn, open, shows } from './page.ts';

const SERVING = 'lifecycle.Running.serving';
const NOTHING = 'No rule has anything to do';

test('Why names a pause or a window, and what it holds back, now and in the timeline', async () => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running);
  const { page, errors } = await open(stage, '#/shop/db');
  const why = () => page.getByRole('region', { name: 'Why' }).textContent();
  await shows(why).toContain(NOTHING);

  await db.become(worlds.pausedWithEdit);
  await shows(why).toMatch(/pause.*Held back: .*restart db-/);
  expect(await why()).not.toContain(NOTHING);
  await db.become(worlds.outsideWindow);
  await shows(why).toMatch(/maintenance window \(Sun 01:00–03:00 UTC\) to .*restart db-/);
  expect(await why()).not.toMatch(new RegExp(`${NOTHING}|Paused`));
  await db.become(worlds.running);
  await shows(why).toContain(NOTHING);

  await page.locator('.timeline button[data-state="Paused"]').first().click();
  await shows(why).toMatch(/pause.*Held back: .*restart db-/);
  expect(errors).toEqual([]);
});

/** The operator's own binding of a machine to the watch cache, with a cache that the test fills. No call is answered. */
function runOn(cache, fleet) {
  const unanswered = ({ signal }) =>
    new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const shared = {
    cache,
    fleet,
    connection: { json: unanswered },
    clock: new SimulatedClock(),
    runtimeOf: () => ({
      report: (_, objects) => ({ objects }),
      client: (kube) => kube,
      executor: () => undefined,
      stop: () => undefined,
    }),
    hooksFor: () => ({ assertLeading: () => undefined, written: () => undefined }),
    settings: settingsSchema.parse({ defaultImage: 'postgres:17' }),
    metrics: new Metrics(),
    log: pino({ level: 'silent' }),
  };
  const running = new RunningCluster('shop/db', cache.cluster(), shared, expect.unreachable);
  running.start();
  onTestFinished(() => running.stop());
  return running;
}

test('a Failed cluster that is deleted is Deleting and then gone, and only a broken watch is called one', async () => {
  const stage = new Stage();
  let resource = { ...worlds.running.resource, spec: { instances: 1, storage: { size: 'large' } }, status: {} };
  let isWatched = true;
  const { platform } = worlds.running;
  const cache = { cluster: () => resource, isCurrent: () => isWatched, objectsOf: () => [], platform };
  const running = runOn(cache, stage.fleet);
  const { page } = await open(stage, '#/shop/db');
  const headline = () => page.locator('.headline').textContent();
  await shows(headline).toContain('Failed');

  isWatched = false;
  running.changed();
  await shows(headline).toContain('A watch is broken');
  isWatched = true;
  resource = { ...resource, metadata: { ...resource.metadata, deletionTimestamp: new Date().toISOString() } };
  running.changed();
  await shows(headline).toMatch(/Deleting(?!.*A watch is broken)/);

  // The machine observes once more before the supervisor stops it.
  resource = undefined;
  running.changed();
  await shows(() => page.locator('.frame').textContent()).toMatch(/There is no cluster|A watch is broken, so/);
  expect(await page.locator('.frame').textContent()).toContain('There is no cluster shop/db');
});

test("the page follows a change of the operator's leader, and says that the old timeline is gone", async () => {
  const [first, second] = [new Stage(), new Stage()];
  const db = first.add('shop/db', worlds.running);
  await db.become(worlds.paused);
  const { page } = await open(first, `#/shop/db?at=${db.entries()[0].id}`);
  await drawn(page, SERVING);

  first.leading = false;
  first.fleet.clear();
  await page.getByRole('alert').getByText('not the leader').waitFor();
  expect(await page.getByText(/There is no cluster|Serving from/).count()).toBe(0);

  // The forwarded port now reaches the other replica.
  second.add('shop/db', worlds.switching);
  await first.close();
  await second.serve(first.port);
  onTestFinished(() => second.close());
  await drawn(page, 'lifecycle.Updating.switchover.requesting');
  await page.getByText('no longer kept').waitFor();
  await shows(() => page.getByRole('alert').count()).toBe(0);
  expect(await page.locator('.timeline').textContent()).not.toMatch(/Paused|serving/);
});

test("the page follows a change of the database's leader", async () => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running);
  const { page, errors } = await open(stage, '#/shop/db');
  const primary = () => page.locator('.member:has([data-tone="accent"]) b').allTextContents();
  await shows(primary).toEqual(['db-1']);
  await db.become(worlds.leaderless);
  await drawn(page, 'lifecycle.Running.awaitingFailover');
  expect(await primary()).toEqual([]);
  await db.become(worlds.failedOver);
  await drawn(page, SERVING);
  expect(await primary()).toEqual(['db-2']);
  await page.keyboard.press('Escape');
  await shows(() => page.locator('.row .primary').textContent()).toBe('db-2');
  expect(errors).toEqual([]);
});
