import { pino } from 'pino';
import { expect } from 'vitest';
import { isProgress, isRenewal } from '../../../../src/observe/postgres/heartbeats.ts';
import { Informer } from '../../../../src/kube/informer.ts';
import { api, eventually } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

test('the operator knows what Patroni writes in every loop of a busy database', async ({ namespace, create }) => {
  const db = await create({ instances: 1 });
  await db.ready();
  const [known, ending] = [new Set(), new AbortController()];
  for (const [kind, isHeartbeat] of Object.entries({ Pod: isProgress, ConfigMap: isRenewal })) {
    const changed = (before, after) => before && after && isHeartbeat(before, after) && known.add(after.metadata.name);
    void new Informer(api, { kind, namespace }, { changed, currencyChanged: () => undefined }).run(
      ending.signal,
      pino(),
    );
  }
  await eventually(async () => {
    await db.psql('db-1', 'CHECKPOINT');
    expect([...known]).toEqual(expect.arrayContaining(['db-1-0', 'db.patroni-leader']));
  }).finally(() => ending.abort());
});
