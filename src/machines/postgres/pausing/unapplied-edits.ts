import { type ClusterSpec, clusterSpec } from '../../../api/postgres/cluster-spec.ts';
import { unappliedEntries } from '../../../builders/postgres/access/wanted-access.ts';
import { canonical } from '../../../lib/digest.ts';
import { lastAppliedSpec } from '../../../observe/common/applied-spec.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';

/** What an edit asks for that no rule can tell without asking the database, the most destructive first. */
export function unappliedEdits({ cluster, resource, children }: Observation): string[] {
  const [before, now] = [lastAppliedSpec(clusterSpec, cluster, children), clusterSpec.safeParse(resource.spec).data];
  const entries = (['databases', 'roles'] as const).flatMap((kind) =>
    unappliedEntries(cluster, before ?? cluster.spec, kind).map(
      ({ name, ensure }) => `${ensure === 'absent' ? 'drop' : 'make or update'} the ${kind.slice(0, -1)} ${name}`,
    ),
  );
  const fields = (Object.keys({ ...before, ...now }) as (keyof ClusterSpec)[]).filter(
    (field) => before && canonical([before[field]]) !== canonical([now?.[field]]),
  );
  return [...entries.sort(), ...(fields.length > 0 ? [`the edit of ${fields.join(', ')}`] : [])];
}
