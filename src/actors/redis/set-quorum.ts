import { exactReferenceTo, secretText } from '../../api/common/objects.ts';
import { redisNames } from '../../api/redis/names.ts';
import { groupSecret, versioned } from '../../builders/redis/group-file.ts';
import { childOf } from '../../observe/common/observation.ts';
import { type Command, done, retry } from '../common/actor.ts';
import type { RedisActor } from './actor.ts';

export type SetQuorum = Command<'SetQuorum', { quorum: number }>;

/** Changes nothing else in the group's file, since a pause holds every edit back. */
export const SetQuorum: RedisActor<SetQuorum> = {
  type: 'SetQuorum',
  run: async ({ quorum }, { observation, kube }) => {
    const { cluster, group } = observation;
    const live = childOf(observation, 'Secret', redisNames.groupSecret(cluster));
    if (!live || !group) return retry("the group's Secret is missing");
    const file = versioned({ ...group, sentinel: { ...group.sentinel, quorum } });
    await kube.apply(groupSecret(cluster, file, secretText(live, 'accepted.json')), exactReferenceTo(live));
    return done;
  },
};
