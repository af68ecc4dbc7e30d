import { expect, test } from 'vitest';
import { confirmSettings, reloadLateMembers } from '../../../src/machines/postgres/configuration/loaded-settings.ts';
import { NOW, world } from '../../support/world.ts';

test.each([
  ['no member has been let start', {}, 'WriteStatus'],
  ['the last primary is waking from hibernation', { first: 'db-1' }, undefined],
])('whether new settings count as loaded while %s', (_, gate, command) => {
  const status = { systemID: '7', settingsVersion: 'older' };
  const observation = world({ gate, status, instances: { 'db-1': { down: true } } });
  expect(confirmSettings(observation)?.command.type).toBe(command);
});

test('a member that was starting when settings were confirmed is asked to load them', () => {
  const probe = { behindSince: NOW - 60_000 };
  const observation = world({ instances: { 'db-1': { primary: true, probe: {} }, 'db-2': { probe } } });
  expect(reloadLateMembers(observation)).toMatchObject([{ command: { type: 'ReloadSettings', instance: 'db-2' } }]);
});
