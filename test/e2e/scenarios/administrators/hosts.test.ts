import { describe, expect } from 'vitest';
import { HostedDatabase, onHost } from '../../support/hosted.ts';
import { sharing } from '../../support/sandbox.ts';
import { administratorsCases, namesAFullDisk } from './cases.ts';

const SLOT = 12;

const inTurn = sharing(async (sandbox) => {
  await sandbox.useHosts();
  const { dataPath } = new HostedDatabase(sandbox.namespace, 'db', SLOT);
  for (const name of ['a', 'b']) await onHost(name, `mkdir ${dataPath} && mount -t tmpfs -o size=1g none ${dataPath}`);
  return sandbox.createOn('hosts', SLOT, { initdb: { encoding: 'LATIN1' } });
});

describe('on hosts', () => {
  inTurn('case 68: a full disk is named', ({ db }) => namesAFullDisk(db, 'make room'));

  inTurn('case 74: an encoding alone is enough', async ({ db }) => {
    expect(await db.query('SHOW server_encoding')).toEqual([{ server_encoding: 'LATIN1' }]);
  });

  administratorsCases(inTurn);
});
