import { useEffect, useState } from 'preact/hooks';

/** All that a link carries. It is in the fragment, so that it holds on whichever port is forwarded. */
export interface Route {
  /** `NAMESPACE/NAME`. Without it, the fleet is shown. */
  cluster?: string;
  /** The chosen entry of the timeline. */
  at?: string;
  search?: string;
  filter?: string;
}

export function linkTo({ cluster = '', ...rest }: Route): string {
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#/${cluster}${query && `?${query}`}`;
}

export function currentRoute(): Route {
  const [, cluster, query] = /^#\/([\w.-]+\/[\w.-]+)?(?:\?(.*))?$/.exec(location.hash) ?? [];
  const { at, search, filter } = Object.fromEntries(new URLSearchParams(query));
  return { cluster, at, search, filter };
}

/** For changes within a view, which the back button should not step through. */
export function replaceRoute(route: Route): void {
  history.replaceState(null, '', linkTo(route));
  dispatchEvent(new HashChangeEvent('hashchange'));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}
