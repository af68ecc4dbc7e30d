import { useEffect } from 'preact/hooks';

/** A shortcut for the whole page. It leaves alone what is typed into a field. */
export function useShortcut(key: string, act: () => void): void {
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.key !== key || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      act();
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, [key, act]);
}

/** Moves the focus among the items within the element that listens, and returns the one that got it. */
export function moveFocus(event: KeyboardEvent, selector: string): HTMLElement | undefined {
  const items = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
  const index = items.indexOf(event.target as HTMLElement);
  const ends = index < 0 ? {} : { Home: 0, End: items.length - 1 };
  const moves: Partial<Record<string, number>> = { ArrowDown: index + 1, ArrowUp: index - 1, ...ends };
  const next = items[moves[event.key] ?? -1];
  if (next) event.preventDefault();
  next?.focus();
  return next;
}
