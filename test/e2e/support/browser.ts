import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/**
 * A page in the Chromium on PATH, with Playwright's `options`. `prepare` is given it before it loads. `errors` gathers
 * console errors, exceptions, and requests to other origins.
 */
export async function openBrowser(url, { prepare, ...options } = {}) {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: QUIET });
  const page = await browser.newPage({ viewport: { width: 1560, height: 960 }, ...options });
  page.setDefaultTimeout(120_000);
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error)));
  const origin = new URL('/', url).href;
  page.on('request', (request) => request.url().startsWith(origin) || errors.push(`It asked for ${request.url()}`));
  await prepare?.(page);
  await page.goto(url);
  return { page, errors, close: () => browser.close() };
}

/** Saves the page in both themes, if HOWDAH_SCREENSHOTS names a directory. */
export async function screenshot(page, name) {
  const directory = process.env.HOWDAH_SCREENSHOTS;
  for (const colorScheme of directory ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(directory, `${name}-${colorScheme}.png`) });
  }
}

/** A state of the chart, while it is drawn as active. */
export const activeState = (page, id) => page.locator(`.state[data-id="${id}"][data-active="true"]`);
