import { once } from 'node:events';
import { connect } from 'node:tls';
import { expect } from 'vitest';
import { local } from '../../support/kube.ts';
import { backedUp } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

const DELAY_MS = 300;
const ENDLESS_MS = 60_000;

async function handshakeMs() {
  const began = Date.now();
  const socket = connect({ host: 's3.howdah.test', port: 443, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  socket.destroy();
  return Date.now() - began;
}

test('with a delay, S3 answers late and a cluster is still backed up', async ({ create, namespace }) => {
  await expect(local('s3', 'delay', 'soon')).rejects.toThrow(/MS is from 0 to 99999/);
  await local('s3', 'delay', String(DELAY_MS));
  try {
    expect(await handshakeMs()).toBeGreaterThanOrEqual(DELAY_MS);
    await backedUp({ create, namespace });
    await local('s3', 'delay', String(ENDLESS_MS));
  } finally {
    await local('s3', 'delay', '0');
  }
  expect(await handshakeMs()).toBeLessThan(ENDLESS_MS);
});
