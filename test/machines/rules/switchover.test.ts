import { expect, test } from 'vitest';
import { decide, world } from '../../support/world.ts';

test.each(['preparingCandidate', 'requestingSwitchover'])(
  'in %s, a candidate that has stopped being synchronous is made so again',
  (step) => {
    const switchover = { from: 'db-1', to: 'db-3', reason: 'a test', allSynchronous: false };
    const commandWith = (sync, recorded) => {
      const instances = { 'db-1': { primary: true }, 'db-2': {}, 'db-3': {} };
      const observation = world({ spec: { instances: 3 }, instances, sync, status: { switchover: recorded } });
      return decide(step, observation)[0]?.command;
    };
    expect(commandWith(['db-2', 'db-3'], switchover)?.type).not.toBe('WriteStatus');
    const { changes } = commandWith(['db-2'], switchover);
    expect(changes).toEqual({ switchover: { ...switchover, allSynchronous: true } });
    expect(commandWith(['db-2'], changes.switchover)).toBeUndefined();
  },
);
