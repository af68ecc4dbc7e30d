import type { Accepted } from '../../api/redis/accepted.ts';
import { rulesRefusal, rulesToTry, settingRefusal, settingsOf } from '../../api/redis/config.ts';
import { trialRefusals } from '../../api/redis/contract.ts';
import { usersOf } from '../../api/redis/failover-spec.ts';
import { canonical } from '../../lib/digest.ts';
import type { RedisTools } from './actor.ts';

export interface Trial extends Pick<Accepted, 'settings' | 'rules'> {
  configProblem?: string;
  userProblems: Record<string, string | undefined>;
  /** It is false while no pod runs that could try what is new. */
  isConclusive: boolean;
}

/** Has a throwaway server try what is new in the spec. Where it refuses, what was accepted before stays. */
export async function trySpec(
  before: Pick<Accepted, 'settings' | 'rules'>,
  trier: string | undefined,
  { observation, run }: RedisTools,
): Promise<Trial> {
  const { spec } = observation.cluster;
  const misnamed = Object.keys(spec.config).map(settingRefusal).find(Boolean);
  const settings = misnamed ? before.settings : settingsOf(spec.config);
  const users = usersOf(spec);
  const rules = rulesToTry(users);
  const isNew = canonical([settings, rules]) !== canonical([before.settings, before.rules]);
  const isTried = isNew && !!trier;
  const answer = isTried
    ? await run(trier, ['howdah-try'], JSON.stringify({ settings: settings ?? {}, users: rules }))
    : '{"users": {}}';
  const refused = trialRefusals.parse(JSON.parse(answer));
  const userProblems = Object.fromEntries(
    users.map(({ name, rules: text }) => [name, rulesRefusal(text) ?? refused.users[name]]),
  );
  const rulesInForce = users.flatMap(({ name }) => {
    const words = isTried && !userProblems[name] ? rules[name] : before.rules[name];
    return words ? [[name, words] as const] : [];
  });
  return {
    settings: isTried && !refused.settings ? settings : before.settings,
    rules: Object.fromEntries(rulesInForce),
    configProblem: misnamed ?? refused.settings,
    userProblems,
    isConclusive: isTried || !isNew,
  };
}
