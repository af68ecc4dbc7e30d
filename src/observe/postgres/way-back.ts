import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { ImportStatus } from '../../api/postgres/import-status.ts';

/** Patroni keeps the slots of an import's way back across failovers, as it does those of the spec. */
export function withWayBackSlots(spec: ClusterSpec, { import: known }: { import?: ImportStatus }): ClusterSpec {
  if (known?.stage !== 'reversing') return spec;
  const others = spec.replication.slots.filter(({ name }) => !name.startsWith(known.prefix));
  const own = (known.databases ?? []).map(({ slot, name }) => ({ name: slot, database: name, plugin: 'pgoutput' }));
  return { ...spec, replication: { ...spec.replication, slots: [...others, ...own] } };
}
