import { type JSX, render } from 'preact';
import { ClusterPage } from './cluster-page.tsx';
import { FleetPage } from './fleet-page.tsx';
import { restoreTheme } from './frame.tsx';
import { useRoute } from './route.ts';

function App(): JSX.Element {
  const route = useRoute();
  const { cluster, at } = route;
  return cluster ? <ClusterPage key={cluster} cluster={cluster} at={at} /> : <FleetPage {...route} />;
}

restoreTheme();
render(<App />, document.body);
