import { expect, test } from 'vitest';
import { annotations } from '../../../src/api/common/names.ts';
import { volumeClaim } from '../../../src/builders/common/volume-claim.ts';
import { describeChange } from '../../../src/machines/common/updating/changes.ts';
import { changesAhead } from '../../../src/machines/postgres/updating/changes.ts';
import { removeOrphanedWAL, walVolumeProblem, walVolumes } from '../../../src/machines/postgres/volumes/wal-volumes.ts';
import { clusterOf, live, world } from '../../support/world.ts';

const walStorage = { size: '1Gi' };

function walClaim(walOf) {
  const claim = volumeClaim(clusterOf(), {
    name: `${walOf}.wal`,
    instance: '',
    walOf,
    className: 'local',
    bytes: 2 ** 30,
  });
  return live(claim, { spec: { ...claim.spec, volumeName: 'pv' }, status: { capacity: { storage: '1Gi' } } });
}

const cluster = (spec, extra = [], replica = {}, primary = {}) =>
  world({ spec, extra, instances: { 'db-1': { primary: true, ...primary }, 'db-2': replica } });
const subjects = (decisions) => decisions.map(({ command }) => command.manifest?.metadata.name ?? command.subject);
const ahead = (observation) => changesAhead(observation).map(describeChange);

test('a pod restarts to mount its WAL volume only once the claim is there', () => {
  expect([subjects(walVolumes(cluster({ walStorage }))), ahead(cluster({ walStorage }))]).toEqual([
    ['db-2.wal', 'db-1.wal'],
    [],
  ]);
  expect(ahead(cluster({ walStorage }, [walClaim('db-2')]))).toEqual(['restart db-2 (its pod template has changed)']);
});

test('one that may hold WAL is given up only by a rebuild', () => {
  const observation = cluster({}, [walClaim('db-2')]);
  expect(ahead(observation)[0]).toBe('rebuild db-2 (the spec no longer asks for a WAL volume)');
  expect(walVolumes(observation).map(({ command }) => command.type)).not.toContain('RemoveResource');
  expect(removeOrphanedWAL(observation)).toEqual([]);
  expect(subjects(removeOrphanedWAL(cluster({}, [walClaim('db-3')])))).toEqual(['db-3.wal']);
});

test('one that was lost is not made again empty', () => {
  const observation = cluster({ walStorage }, [], { noPod: true });
  observation.instances[1].volume.object.metadata.annotations[annotations.hasWALVolume] = 'true';
  expect(subjects(walVolumes(observation))).toEqual(['db-1.wal']);
  expect(ahead(observation)).toEqual(['rebuild db-2 (its WAL volume db-2.wal was deleted)']);
});

test.each([
  ['NoStorageClass', { ...walStorage, className: 'typo' }, {}],
  ['DataDoesNotFit', walStorage, { probe: { walBytes: 2 ** 30 } }],
  ['OldImage', walStorage, { member: { writeCheck: undefined } }],
])('none is made where it would not work: %s', (cause, storage, state) => {
  const observation = cluster({ walStorage: storage }, [], state, state);
  expect([walVolumeProblem(observation).cause, walVolumes(observation)]).toEqual([cause, []]);
});

test('none is made for a pod that is down, where the image may be the first', () => {
  const old = { member: { writeCheck: undefined } };
  expect(walVolumes(cluster({ walStorage }, [], { noPod: true }, old))).toEqual([]);
});
