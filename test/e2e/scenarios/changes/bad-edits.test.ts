import { describe, expect } from 'vitest';
import { throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

describe('an edit that cannot work', () => {
  test('takes one replica down at most, and is healed by reverting it', async ({ create, startWriter }) => {
    const db = await create({ instances: 3 });
    const { primary } = await db.ready();
    const writer = await startWriter(db);
    const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
    const sidecar = { name: 'broken', image: process.env.HOWDAH_POSTGRES_IMAGE, command: ['false'], securityContext };
    const cases = [
      [
        { podTemplate: { spec: { containers: [sidecar] } } },
        { podTemplate: null },
        /container broken keeps failing/,
        1,
      ],
      [{ parameters: { shared_preload_libraries: 'no_such_library' } }, { parameters: null }, /no_such_library/, 0],
      [{ resources: { requests: { cpu: 1000 } } }, { resources: { requests: { cpu: '10m' } } }, /Insufficient cpu/, 1],
      // Pod Security refuses this one, so there is no pod at all.
      [{ podTemplate: { spec: { hostPID: true } } }, { podTemplate: null }, /has no pod: .*violates PodSecurity/, 1],
    ];
    for (const [edit, revert, complaint, victims] of cases) {
      const before = await db.incarnations();
      const touched = async () => {
        const now = await db.incarnations();
        return Object.keys(before).filter((name) => now[name]?.[0] !== before[name][0]);
      };
      await db.edit(edit);
      await db.shows({ Ready: 'False', Available: 'True', step: expect.stringMatching(complaint) });
      await throughout(5, async () => expect(await touched()).toHaveLength(victims));
      await db.change(revert);
      expect(await touched()).toHaveLength(victims);
      expect(await touched()).not.toContain(primary);
    }
    expect(await writer.lostRows()).toEqual([]);
    expect(new Set(writer.acknowledged.map(({ by }) => by)).size).toBe(1);
  });
});
