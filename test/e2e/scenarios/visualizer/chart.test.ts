import { expect, test } from 'vitest';
import { Stage, worlds } from '../../../debug/stage.ts';
import { activeState, screenshot } from '../../support/browser.ts';
import { drawn, illegibleIn, isInView, open, PHONE, SCREENS, shows } from './page.ts';

const SERVING = 'lifecycle.Running.serving';
const REQUESTING = 'lifecycle.Updating.switchover.requesting';
const act = (type) => [{ rule: 'rule', reason: 'because', command: { type, subject: 'it' } }];

test.for(SCREENS)('a switchover is whole and legible at $width px, with its active step in view', async (viewport) => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running, { applyingSpec: act('EnsurePoolerCertificates') });
  await db.become(worlds.switching);
  const { page, errors } = await open(stage, '#/shop/db', { viewport });
  await drawn(page, REQUESTING);
  await screenshot(page, `switchover-${viewport.width}`);
  const [chart, step] = [page.getByRole('region', { name: 'Statechart' }), activeState(page, REQUESTING)];
  expect(await illegibleIn(chart)).toEqual([]);
  await shows(() => isInView(step)).toBe(true);
  expect(await step.textContent()).toContain('Switchover');
  const overflow = (box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
  await shows(() => page.locator('.viewport').evaluate(overflow)).toEqual([0, 0]);
  await page.locator('.levels [data-timer="deadline"]').waitFor();

  // The whole lifecycle fits neither screen, so it scrolls to the active step and stays legible.
  await page.locator('.levels').getByRole('button', { name: 'lifecycle' }).click();
  await drawn(page, 'lifecycle.Updating');
  await shows(() => isInView(step)).toBe(true);
  expect(await illegibleIn(step)).toEqual([]);
  await page.getByRole('button', { name: 'Reset' }).click();
  await shows(() => page.locator('.levels [aria-pressed="true"]').textContent()).toBe('switchover');
  expect(errors).toEqual([]);
});

test.for(SCREENS)('the longest names of commands are whole at $width px', async (viewport) => {
  const stage = new Stage();
  const rules = { requesting: [], confirming: [], ending: act('ReportUnheldPoolers') };
  stage.add('shop/db', worlds.switching, { ...rules, applyingSpec: act('EnsurePoolerCertificates') });
  const { page } = await open(stage, '#/shop/db', { viewport });
  await drawn(page, 'lifecycle.Updating.switchover.ending');
  const chart = page.getByRole('region', { name: 'Statechart' });
  expect(await chart.textContent()).toMatch(/ReportUnheldPoolers.*EnsurePoolerCertificates.*ReportUnheldPoolers/);
  expect(await illegibleIn(chart)).toEqual([]);
  await shows(() => isInView(activeState(page, 'lifecycle.Updating.switchover.ending'))).toBe(true);
});

test('on a phone, a transition leaves the timeline where it is being read', async () => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running);
  for (let round = 0; round < 8; round++) for (const next of [worlds.paused, worlds.running]) await db.become(next);
  const { page } = await open(stage, '#/shop/db', { viewport: PHONE });
  await drawn(page, SERVING);
  const timeline = page.getByRole('region', { name: 'Timeline' });
  await timeline.evaluate((element) => element.scrollIntoView());
  const { y } = await timeline.boundingBox();
  for (const [next, id] of [
    [worlds.switching, REQUESTING],
    [worlds.paused, 'lifecycle.Paused.reconcile'],
    [worlds.running, SERVING],
  ]) {
    await db.become(next);
    await drawn(page, id);
    expect(Math.abs((await timeline.boundingBox()).y - y), id).toBeLessThan(2);
  }
});

/** Holds back the answers to a path, until the function that it gives is called. */
async function holdBack(page, path) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.context().route(path, (route) => released.then(() => route.continue()));
  return release;
}

test('it says that the chart is being drawn, for as long as it waits for the graph or the layout', async () => {
  const stage = new Stage();
  stage.add('shop/db', worlds.running);
  const release = {};
  const prepare = async (page) => {
    release.graph = await holdBack(page, /api\/chart/);
    release.layout = await holdBack(page, /layout-worker/);
  };
  const { page } = await open(stage, '#/shop/db', { prepare });
  const sign = page.getByRole('status').getByText('Drawing the chart');
  await sign.waitFor();
  release.graph();
  await page.locator('.regions').waitFor();
  await shows(() => isInView(sign)).toBe(true);
  expect(await page.locator('.state').count()).toBe(0);
  release.layout();
  await drawn(page, SERVING);
  await sign.waitFor({ state: 'detached' });
});

test('it says so if the layout engine does not load, and tries again at the next transition', async () => {
  const stage = new Stage();
  const db = stage.add('shop/db', worlds.running);
  const prepare = (page) => page.context().route(/layout-worker/, (route) => route.abort());
  const { page } = await open(stage, '#/shop/db', { prepare });
  await page.getByText('The chart could not be laid out').waitFor();
  await page.context().unrouteAll();
  await db.become(worlds.switching);
  await drawn(page, REQUESTING);
  expect(await page.getByText('The chart could not be laid out').count()).toBe(0);
});
