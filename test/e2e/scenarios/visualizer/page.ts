import { expect, onTestFinished } from 'vitest';
import { activeState, openBrowser } from '../../support/browser.ts';

// These tests drive the built page and real machines. They need Chromium and `npm run build`, but no cluster.

export const LAPTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 844 };
export const SCREENS = [LAPTOP, PHONE];

export const shows = (read) => expect.poll(read, { timeout: 120_000 });

/** Serves the stage, and opens the page at `fragment`. */
export async function open(stage, fragment, options) {
  await stage.serve();
  const { page, errors, close } = await openBrowser(stage.url + fragment, { viewport: LAPTOP, ...options });
  onTestFinished(() => close().then(() => stage.close()));
  return { page, errors };
}

/** Waits until the chart is laid out for this active state, and the page has acted on that. */
export async function drawn(page, id) {
  await page.locator('.viewport[aria-busy="false"]', { has: activeState(page, id) }).waitFor();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

/** Whether all of it is on the screen, and no box around it cuts it off. */
export const isInView = (locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) => {
        const observer = new IntersectionObserver(([{ intersectionRatio }]) => {
          observer.disconnect();
          resolve(intersectionRatio > 0.98);
        });
        observer.observe(element);
      }),
  );

/** The texts within it that are under 11 px, or that stick out sideways from a box around them or from the screen. */
export const illegibleIn = (locator) =>
  locator.evaluate((root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode;
      const range = document.createRange();
      range.selectNodeContents(walker.currentNode);
      const { left, right, width } = range.getBoundingClientRect();
      if (width === 0 || !data.trim()) continue;
      const { transform } = getComputedStyle(parentElement.closest('.canvas > div') ?? document.body);
      const size = Number.parseFloat(getComputedStyle(parentElement).fontSize) * new DOMMatrix(transform).a;
      if (size < 10.99) found.push(`${data} is ${size} px`);
      const boxes = [{ left: 0, right: innerWidth }];
      for (let box = parentElement; box; box = box.parentElement)
        if (getComputedStyle(box).overflowX !== 'visible' || box.matches('button, .row > span'))
          boxes.push(box.getBoundingClientRect());
      if (boxes.some((box) => left < box.left - 1 || right > box.right + 1)) found.push(`${data} is cut off`);
    }
    return found;
  });
