import type { KubeEvent } from '../../api/common/events.ts';
import { messageOf } from '../../lib/message.ts';
import { type Command, done, retry } from '../common/actor.ts';
import type { RedisActor } from './actor.ts';

export type HandOver = Command<'HandOver', { from: string; to: string; event: KubeEvent }>;

/** The master's pod does the switchover, so that it ends whatever becomes of the operator. */
export const HandOver: RedisActor<HandOver> = {
  type: 'HandOver',
  run: async ({ from, to, event }, { run, kube, observation }) => {
    // The chart moves on as soon as the master has stepped down, which ends this command.
    await kube.postEvent(observation.resource, event).catch(() => undefined);
    try {
      await run(from, ['howdah-switchover', to]);
      return done;
    } catch (error) {
      if (messageOf(error).endsWith('is not the master')) return retry(`${from} has stepped down`, 500);
      throw error;
    }
  },
};
