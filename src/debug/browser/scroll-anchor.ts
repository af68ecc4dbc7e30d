import { useLayoutEffect } from 'preact/hooks';

/**
 * Keeps the element that is being read where it is on the screen, while this render changes the height of what is above
 * it. A browser's own anchoring holds the topmost thing in view, and not every browser has it.
 */
export function useScrollAnchor(selector: string): void {
  const element = document.querySelector(selector);
  const before = element?.getBoundingClientRect();
  const isRead = before && scrollY > 0 && (before.top < innerHeight / 2 || before.bottom <= innerHeight);
  useLayoutEffect(() => {
    if (!isRead || !element?.isConnected) return;
    const moved = element.getBoundingClientRect().top - before.top;
    if (Math.abs(moved) >= 0.5) scrollBy(0, moved);
  });
}
