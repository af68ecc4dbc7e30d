import { expect, test } from 'vitest';
import { Stage, worlds } from '../../../debug/stage.ts';
import { screenshot } from '../../support/browser.ts';
import { illegibleIn, isInView, LAPTOP, open, PHONE, SCREENS, shows } from './page.ts';

const LONG_KEY = `${'namespace'.repeat(7)}/${'orders'.repeat(7)}`;
const CAUSE = 'CreateContainerConfigErrorOfTheLongestKind';
const REASON = `The image registry.example.com/${'0123456789abcdef'.repeat(4)} cannot be pulled. ${'Do this. '.repeat(15)}`;
const stuck = [{ rule: 'rule', reason: REASON, problem: { cause: CAUSE, stalled: true } }];

function fleetOf(count) {
  const stage = new Stage();
  const clusters = Array.from({ length: count }, (_, index) =>
    stage.add(`team-${index % 2}/db-${index}`, worlds.running, { repairing: [] }),
  );
  return { stage, clusters };
}

test.for([...SCREENS, { width: 1000, height: 768 }])(
  'a long name and cause can be read at $width px',
  async (viewport) => {
    const { stage } = fleetOf(2);
    stage.add(LONG_KEY, worlds.running, { applyingSpec: stuck });
    const { page } = await open(stage, '#/', { viewport });
    const row = page.locator('.row').first();
    await row.getByText(CAUSE).waitFor();
    await screenshot(page, `long-row-${viewport.width}`);
    expect(await illegibleIn(page.locator('main'))).toEqual([]);
    for (const text of [LONG_KEY, CAUSE, REASON.trim(), 'db-1', '3/3'])
      expect(await isInView(row.getByText(text)), text).toBe(true);
    expect(await page.locator('.list').evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);

    await row.click();
    await page.locator('.headline').waitFor();
    expect(await illegibleIn(page.locator('.headline'))).toEqual([]);
  },
);

test.for(SCREENS)('Esc, Back and the breadcrumb keep the search, scroll and focus at $width px', async (viewport) => {
  const { stage } = fleetOf(120);
  const { page, errors } = await open(stage, '#/', { viewport });
  await page.getByRole('button', { name: /^Running/ }).click();
  await page.locator('[aria-pressed="true"]', { hasText: 'Running' }).waitFor();
  await page.getByRole('searchbox').fill('team-1');
  await shows(() => page.locator('.row').count()).toBe(60);
  const row = page.locator('.row', { hasText: 'team-1/db-81' });
  await row.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  await row.focus();
  const place = () =>
    page.evaluate(() => ({
      address: location.hash,
      search: document.querySelector('input')?.value,
      scrollTop: document.querySelector('.list')?.scrollTop,
      focused: document.activeElement.hash,
    }));
  const before = await place();
  expect(before).toMatchObject({ address: '#/?search=team-1&filter=Running', focused: '#/team-1/db-81' });
  expect(before.scrollTop).toBeGreaterThan(500);

  const escape = () => page.keyboard.press('Escape');
  const opened = () => page.locator('.state').first().waitFor();
  const waysBack = [
    escape,
    () => page.goBack(),
    () => page.getByRole('link', { name: 'Clusters' }).click(),
    () => page.reload().then(opened).then(escape),
  ];
  for (const goBack of waysBack) {
    await page.keyboard.press('Enter');
    await opened();
    await goBack();
    await shows(place).toEqual(before);
  }
  expect(errors).toEqual([]);
});

test('a fleet of 500 is listed whole, lifts a cluster that gets into trouble, and is searched on a phone', async () => {
  const { stage, clusters } = fleetOf(500);
  const { page, errors } = await open(stage, '#/', { viewport: LAPTOP });
  const rows = page.locator('.row');
  await shows(() => rows.count()).toBe(500);
  await rows.first().press('End');
  expect(await rows.last().textContent()).toContain('team-1/db-499');
  await shows(() => isInView(rows.last())).toBe(true);

  await clusters[377].become(worlds.leaderless);
  await shows(() => rows.first().textContent()).toContain('team-1/db-377');
  await page.getByRole('button', { name: 'Trouble 1' }).waitFor();
  stage.fleet.forget('team-0/db-0');
  await shows(() => rows.count()).toBe(499);

  await page.setViewportSize(PHONE);
  expect(await illegibleIn(page.locator('main'))).toEqual([]);
  await page.getByRole('searchbox').fill('db-377');
  await shows(() => rows.count()).toBe(1);
  await rows.click();
  await page.getByRole('heading', { name: 'db-377' }).waitFor();
  expect(errors).toEqual([]);
});
