import { expect, onTestFinished, test } from 'vitest';
import { HOSTILE, Stage, worlds } from '../../debug/stage.ts';
import { activeState, openBrowser, screenshot } from '../support/browser.ts';

// The built page and real machines, in generated worlds. It needs Chromium and `npm run build`, but no cluster.

const shows = (read) => expect.poll(read, { timeout: 120_000 });

async function open(stage, fragment = '') {
  await stage.serve();
  const { page, errors, close } = await openBrowser(stage.url);
  onTestFinished(() => close().then(() => stage.close()));
  if (fragment) await page.goto(stage.url + fragment);
  return { page, errors };
}

test('a fleet of 1,000 has trouble first, keeps text as text, and is worked by keyboard', async () => {
  const stage = new Stage();
  for (let index = 1; index < 1000; index++)
    stage.add(`team-${index % 7}/db-${index}`, worlds.running, { repairing: [] });
  const problem = { cause: HOSTILE, stalled: true };
  const db = stage.add('zoo/db', worlds.running, { applyingSpec: [{ rule: HOSTILE, reason: HOSTILE, problem }] });
  const { page, errors } = await open(stage);
  const rows = page.locator('.row');
  await shows(() => rows.count()).toBe(1000);
  expect(await rows.first().textContent()).toContain(HOSTILE);
  await screenshot(page, 'fleet-of-1000');

  await page.getByRole('button', { name: /^Trouble/ }).press('Enter');
  await shows(() => rows.count()).toBe(1);
  await page.getByRole('button', { name: /^All/ }).press('Enter');
  await page.keyboard.press('/');
  await page.keyboard.type('zoo');
  await shows(() => page.url()).toMatch(/#\/\?search=zoo$/);
  await shows(() => rows.count()).toBe(1);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await activeState(page, 'lifecycle.Running.serving').waitFor();
  expect(await page.locator('.headline p').textContent()).toBe(HOSTILE);
  expect(await page.locator('main img').count()).toBe(0);

  await db.become(worlds.restarting);
  await activeState(page, 'lifecycle.Updating.rollingUpdate.restartingReplica').waitFor();
  await page.locator('.timeline button').first().press('End');
  await activeState(page, 'lifecycle.Running.serving').waitFor();
  await page.reload();
  await activeState(page, 'lifecycle.Running.serving').waitFor();
  await page.keyboard.press('Escape');
  const step = activeState(page, 'lifecycle.Updating.rollingUpdate.restartingReplica');
  await step.locator('[data-timer="deadline"]').waitFor();
  await step.getByRole('button').press('Enter');
  await activeState(page, 'lifecycle.Updating.rollingUpdate.restartingReplica.EnsureResource').waitFor();
  await page.getByRole('button', { name: /^upkeep/ }).press('Enter');
  await activeState(page, 'upkeep.working').waitFor();
  expect(errors).toEqual([]);
});

test('it says when it is stale or not at the leader, and reconnects by itself', async () => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running);
  const { page } = await open(stage, '#/shop/db');
  await activeState(page, 'lifecycle.Running.serving').waitFor();

  await stage.close();
  await page.getByRole('alert').getByText('does not answer').waitFor();
  await db.become(worlds.paused);
  await stage.serve(stage.port);
  await activeState(page, 'lifecycle.Paused.reconcile').waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);

  stage.leading = false;
  await page.getByRole('alert').getByText('not the leader').waitFor();
});
