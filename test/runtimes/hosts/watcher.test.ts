import { afterEach, expect, test, vi } from 'vitest';
import { HostRefusal } from '../../../src/runtimes/hosts/ssh.ts';
import { HostWatcher } from '../../../src/runtimes/hosts/watcher.ts';

afterEach(() => vi.useRealTimers());

test('a host counts as unreachable only from when it stopped answering at all', async () => {
  let failure;
  const readLogin = () => Promise.reject(failure);
  const watcher = new HostWatcher({ address: '192.0.2.1' }, { readLogin, onRefresh: async () => undefined });
  const lookAt = async (now, error) => {
    vi.setSystemTime(now);
    failure = error;
    await watcher.refresh();
    return [watcher.report.problem.cause, watcher.report.since];
  };
  expect(await lookAt(1000, new Error('half an answer'))).toEqual(['SurveyFailed', 1000]);
  expect(await lookAt(2000, new HostRefusal('LoginRefused', 'no'))).toEqual(['LoginRefused', 1000]);
  expect(await lookAt(90_000, new HostRefusal('Unreachable', 'no route'))).toEqual(['Unreachable', 90_000]);
  expect(await lookAt(95_000, new HostRefusal('Unreachable', 'no route'))).toEqual(['Unreachable', 90_000]);
});
