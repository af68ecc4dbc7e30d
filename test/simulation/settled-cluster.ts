import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withCluster } from './run.ts';

test('a cluster settles, and is written out for `scripts/bench simulation` to copy', () =>
  withCluster({}, async (simulation) => {
    simulation.world.client.isIdle = true;
    await simulation.wait(180);
    expect(simulation.user.condition('Ready').status).toBe('True');
    const objects = simulation.world.api.all().filter(({ kind }) => kind !== 'Event');
    mkdirSync('dist/bench', { recursive: true });
    writeFileSync('dist/bench/settled-cluster.json', JSON.stringify({ now: Date.now(), objects }));
  }));
