import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { currentRoute, linkTo } from './route.ts';

const STORAGE_KEY = 'fleetPlace';

/** Where the reader left the fleet. It is stored for the tab, so that it outlasts a reload of a cluster's page. */
interface Place {
  link: string;
  scrollTop: number;
  /** The cluster that was opened. */
  cluster?: string;
}

const storedPlace = (): Place | null => JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? 'null') as Place | null;

/** With the search and the filter that it was left with. */
export const linkToFleet = (): string => storedPlace()?.link ?? linkTo({});

function returnTo({ scrollTop, cluster }: Place, list: HTMLElement): void {
  list.scrollTop = scrollTop;
  // The reader may have begun to type while the rows were on their way.
  if (document.activeElement !== document.body) return;
  [...list.querySelectorAll('a')].find(({ hash }) => hash === linkTo({ cluster }))?.focus();
}

/** Stores the reader's place in the list when they leave it, and takes them back there once it has rows again. */
export function useFleetPlace(list: RefObject<HTMLElement | null>, link: string, hasRows: boolean): void {
  const latestLink = useRef(link);
  latestLink.current = link;
  useLayoutEffect(() => {
    const element = list.current;
    if (!element || !hasRows) return undefined;
    const place = storedPlace();
    if (place?.link === link) returnTo(place, element);
    sessionStorage.removeItem(STORAGE_KEY);
    return () => {
      const left: Place = { link: latestLink.current, scrollTop: element.scrollTop, cluster: currentRoute().cluster };
      if (left.cluster) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(left));
    };
  }, [list, hasRows]);
}
