import { annotations } from '../../../api/common/names.ts';
import { referenceTo, secretText } from '../../../api/common/objects.ts';
import { names, paths } from '../../../api/postgres/names.ts';
import { timestamp } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { retry } from '../../common/actor.ts';
import type { Outcome, Tools } from '../actor.ts';

/** Answers for an actor whose instance does not yet see the Secret as it now is, and hurries the kubelet along. */
export async function awaitCredentials(
  instance: string,
  { observation, kube, run }: Tools,
): Promise<Outcome | undefined> {
  const wanted = secretText(
    childOf(observation, 'Secret', names.remotesSecret(observation.cluster.name)),
    'remotes.json',
  );
  const compare = `cmp -s - ${paths.remotes}/remotes.json && echo same; cat >/dev/null`;
  if (await run(instance, ['sh', '-c', compare], wanted)) return undefined;
  const pod = childOf(observation, 'Pod', names.pod(instance));
  if (pod)
    await kube.patch(referenceTo(pod), {
      metadata: { annotations: { [annotations.refreshedAt]: timestamp(Date.now()) } },
    });
  return retry(`the kubelet has yet to give ${instance} the new settings`, 1500);
}
