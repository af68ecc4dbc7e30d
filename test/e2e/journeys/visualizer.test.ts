import { expect } from 'vitest';
import { activeState, openBrowser, screenshot } from '../support/browser.ts';
import { withEnv } from '../support/database.ts';
import { forwardVisualizer } from '../support/howdah.ts';
import { test } from '../support/sandbox.ts';

const MINUTE = 60_000;

test('a browser watches a rolling update and a pause pass through the chart', async ({ create, onTestFinished }) => {
  const db = await create({ instances: 2 });
  const { primary, replica } = await db.pair();
  const address = await forwardVisualizer(onTestFinished);
  const { page, errors, close } = await openBrowser(address);
  onTestFinished(close);
  page.setDefaultTimeout(5 * MINUTE);
  const members = page.getByRole('region', { name: 'Members' });

  const row = page.locator('.row', { hasText: `${db.namespace}/db` });
  await row.getByText(`Serving from ${primary}`).waitFor();
  await screenshot(page, 'fleet');
  await row.click();
  await activeState(page, 'lifecycle.Running.serving').waitFor();
  await members.getByText(`streams from ${primary}`).waitFor();
  await screenshot(page, 'running');

  const value = 'a-value-that-is-not-for-the-page';
  await db.edit(withEnv(value));
  await page.locator('.machine[data-state="Updating"] .statechart [data-timer="deadline"]').first().waitFor();
  await screenshot(page, 'updating');
  await db.shows({ state: 'Running', Ready: 'True', primary: replica });
  await activeState(page, 'lifecycle.Running.serving').waitFor();
  await members.getByText(`streams from ${replica}`).waitFor();

  await db.annotate({ 'howdah.dev/pause': 'true' });
  await activeState(page, 'lifecycle.Paused.reconcile').waitFor();
  await screenshot(page, 'paused');
  await db.annotate({ 'howdah.dev/pause': null });
  await activeState(page, 'lifecycle.Running.serving').waitFor();

  // Steps that pass in a moment may never be drawn live, but the timeline has them all.
  const entered = await page.locator('.timeline [data-kind="transition"] b').allTextContents();
  expect(entered.toReversed().join('\n')).toMatch(
    /restartingReplica[^]*awaitingReturn[^]*switchover › requesting[^]*restartingReplica[^]*Paused › reconcile/,
  );
  await page
    .locator('.timeline button', { has: page.getByText('Switchover', { exact: true }) })
    .first()
    .click();
  await activeState(page, 'lifecycle.Updating.switchover.requesting')
    .getByText('Switchover', { exact: true })
    .waitFor();
  await page.getByRole('region', { name: 'Why' }).getByText('requestSwitchover').waitFor();
  await screenshot(page, 'switchover');

  const served = await (await fetch(`${address}api/clusters/${db.namespace}/db`)).text();
  expect(served).toContain('requestSwitchover');
  for (const secret of [value, (await db.secret()).password, 'PRIVATE KEY']) expect(served).not.toContain(secret);
  expect(errors).toEqual([]);
});
