import { describe, expect } from 'vitest';
import { eventually, remove, throughout } from '../../support/kube.ts';
import { churn } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

describe('a replica that lacks commits', () => {
  test.for([
    ['synchronous', /no replica is promoted.*may lack acknowledged commits.*Failover operation/],
    ['asynchronous', /no replica is promoted.*more than 16Mi behind.*Failover operation/],
  ])(
    'is not promoted, nor rebuilt, when it alone is left in %s mode, until a Failover says so',
    async ([mode, explanation], { create }) => {
      const db = await create({ replication: { mode } });
      const { primary, replica } = await db.pair();
      await db.query('CREATE TABLE t AS SELECT 1 AS n');
      await eventually(async () => expect(await db.psql(replica, 'TABLE t')).toBe('1'));
      const release = await db.holdBack(replica, primary);
      await db.psql(primary, churn(3));

      await db.annotate({ 'howdah.dev/pause': 'true' });
      await db.shows({ state: 'Paused' });
      await remove('PersistentVolumeClaim', db.namespace, primary);
      await remove('Pod', db.namespace, `${primary}-0`);
      await eventually(async () => expect(await db.get('PersistentVolumeClaim', primary)).toBeUndefined());
      await release();
      await db.annotate({ 'howdah.dev/pause': null });

      const { dataID } = await db.shows({ Available: 'False', step: expect.stringMatching(explanation) });
      await throughout(12, async () => expect(await db.psql(replica, 'SELECT pg_is_in_recovery()')).toBe('t'));
      expect(await db.operate({ type: 'Rebuild', instance: replica })).toMatch(/^Failed.*last copy/);
      expect(await db.operate({ type: 'Switchover' })).toMatch(/^Failed.*no primary/);
      expect(await db.operate({ type: 'Failover', instance: replica, dataID, acceptDataLoss: true })).toBe(
        `Succeeded: ${replica} is the primary`,
      );
      expect(await db.ready()).toMatchObject({ primary: replica, readyInstances: '2/2' });
      expect(await db.query('TABLE t')).toEqual([{ n: 1 }]);
    },
  );
});
