import { expect, test } from 'vitest';
import { Stage, worlds } from '../../../debug/stage.ts';
import { screenshot } from '../../support/browser.ts';
import { drawn, illegibleIn, isInView, open, SCREENS, shows } from './page.ts';

const DAY = 86_400_000;

test.for(SCREENS)(
  'a link shows its moment at $width px, in view, after the event has happened again',
  async (viewport) => {
    const stage = new Stage();
    const attempt = (number) => [
      { rule: 'rule', reason: `Attempt ${number}`, command: { type: 'EnsureResource', subject: `it ${number}` } },
    ];
    const db = stage.add('shop/db', worlds.running, { applyingSpec: attempt(1) });
    const { page, errors } = await open(stage, '#/shop/db', { viewport });
    await page.locator('.timeline button', { hasText: 'Attempt 1' }).click();
    // Once the operator has answered for the entry, it keeps it.
    await page.waitForFunction(() =>
      performance.getEntriesByType('resource').some(({ name }) => /timeline\//.test(name)),
    );
    const link = page.url();

    for (let number = 2; number <= 100; number++) {
      db.steps.applyingSpec = attempt(number);
      await db.finish();
    }
    db.steps.applyingSpec = [];
    await db.finish();
    expect(db.entries().filter(({ kind }) => kind === 'command')).toMatchObject([{ times: 100 }]);
    for (let round = 0; round < 15; round++) for (const next of [worlds.paused, worlds.running]) await db.become(next);
    const chosen = page.locator('.timeline [aria-pressed="true"]');
    await page.getByText('×100').waitFor();
    await chosen.getByText('Attempt 1', { exact: true }).waitFor();

    await page.goto('about:blank');
    await page.goto(link);
    await page.getByRole('region', { name: 'Why' }).getByText('Attempt 1', { exact: true }).waitFor();
    await drawn(page, 'lifecycle.Running.serving');
    await shows(() => isInView(chosen)).toBe(true);
    expect(await chosen.textContent()).toContain('Attempt 1');
    expect(await page.locator('.headline').textContent()).toMatch(/as it was at(?!.*no longer kept)/);
    expect(errors).toEqual([]);
  },
);

test('a link to no entry says so, and shows the present', async () => {
  const stage = new Stage();
  stage.add('shop/db', worlds.running);
  const { page } = await open(stage, '#/shop/db?at=../1');
  await page.getByText('no longer kept').waitFor();
  expect(await page.locator('.headline p').textContent()).toBe('Serving from db-1');
});

test("a time has its date unless it is the reader's today, and its year unless that is this one", async () => {
  const stage = new Stage();
  const [{ id, at }] = stage.add('shop/db', worlds.running).entries();
  const prepare = (page) => page.clock.setFixedTime(at);
  const timeZone = 'Asia/Tokyo';
  const { page } = await open(stage, `#/shop/db?at=${id}`, { prepare, locale: 'en-US', timezoneId: timeZone });
  const time = new Date(at).toLocaleTimeString('en-US', { timeZone, hourCycle: 'h23' });
  const date = new Date(at).toLocaleDateString('en-US', { timeZone, month: 'short', day: 'numeric' });
  const year = new Date(at).toLocaleDateString('en-US', { timeZone, year: 'numeric' });
  const written = async () => (await page.locator('.timeline time').textContent()).trim();
  await shows(written).toBe(time);
  expect(await page.locator('.headline').textContent()).not.toContain(date);

  await page.clock.setFixedTime(at + (date === 'Dec 31' ? -DAY : DAY));
  await shows(written).toBe(`${time} ${date}`);
  await page.clock.setFixedTime(at + 400 * DAY);
  await shows(written).toBe(`${time} ${date}, ${year}`);
  expect(await page.locator('.headline').textContent()).toContain(` on ${date}, ${year}`);
  expect(await illegibleIn(page.locator('.timeline'))).toEqual([]);
  await screenshot(page, 'dates');

  await stage.close();
  await shows(() => page.getByRole('alert').textContent()).toMatch(/stood at [\d:]+ on \w+ \d+, \d{4}\./);
});
