import type { SecretCopy } from '../../api/common/cluster-status.ts';
import { type CommonCluster, uniqueNameOf } from '../../api/common/cluster.ts';
import { annotations } from '../../api/common/names.ts';
import { exactReferenceTo, type Live, referenceTo } from '../../api/common/objects.ts';
import { type CopyAddress, isSameCopy } from '../../builders/common/published-secret.ts';
import { hasStatus } from '../../kube/connection.ts';
import { canonical } from '../../lib/digest.ts';
import { publishedSecrets } from '../../observe/common/observation.ts';
import { type Command, type CommonActor, type CommonTools, done, Refusal } from './actor.ts';
import { asProblem } from './as-problem.ts';

// A copy has no cluster's label, or a cluster of the same name in its namespace would take it for a child.

const originOf = (cluster: CommonCluster): string => `${cluster.namespace}/${uniqueNameOf(cluster)}`;

const isOwn = ({ metadata }: Live<'Secret'>, { observation }: CommonTools): boolean =>
  metadata.annotations?.[annotations.copiedFrom] === originOf(observation.cluster);

async function withdraw(address: CopyAddress, tools: CommonTools): Promise<void> {
  const live = await tools.kube.get({ kind: 'Secret', ...address });
  if (live && isOwn(live, tools)) await tools.kube.remove(exactReferenceTo(live));
}

/** One that is out of the operator's reach cannot be removed, and mostly was never made. */
const withdrawIfAllowed = (address: CopyAddress, tools: CommonTools): Promise<void> =>
  withdraw(address, tools).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });

async function consentRefusal(namespace: string, { observation, kube }: CommonTools): Promise<string | undefined> {
  const live = await kube.get({ kind: 'Namespace', name: namespace });
  if (!live) return `the namespace ${namespace} does not exist`;
  const accepted = live.metadata.annotations?.[annotations.acceptSecretsFrom]?.split(/[\s,]+/) ?? [];
  const own = observation.cluster.namespace;
  return accepted.includes(own)
    ? undefined
    : `the namespace ${namespace} has not agreed: its annotation ${annotations.acceptSecretsFrom} must name ${own}`;
}

async function write(address: CopyAddress, { data }: Live<'Secret'>, tools: CommonTools): Promise<void> {
  const { observation, kube } = tools;
  const live = await kube.get({ kind: 'Secret', ...address });
  if (!live) {
    const marks = { [annotations.copiedFrom]: originOf(observation.cluster) };
    const metadata = { ...address, labels: { 'app.kubernetes.io/managed-by': 'howdah' }, annotations: marks };
    // Unlike an apply, this fails if somebody else has just made one.
    await kube.create({ apiVersion: 'v1', kind: 'Secret', metadata, data });
  } else if (!isOwn(live, tools)) {
    throw new Refusal('NameTaken', "a Secret of that name is there, and is not this cluster's");
  } else if (canonical(live.data) !== canonical(data)) {
    const removed = Object.fromEntries(Object.keys(live.data ?? {}).map((key) => [key, null]));
    await kube.patch(exactReferenceTo(live), { data: { ...removed, ...data } });
  }
}

async function copy(address: CopyAddress, tools: CommonTools): Promise<SecretCopy> {
  const problem = await consentRefusal(address.namespace, tools);
  if (problem) return withdrawIfAllowed(address, tools).then(() => ({ ...address, problem }));
  const original = publishedSecrets(tools.observation).find(({ metadata }) => metadata.name === address.name);
  if (!original) return address;
  await write(address, original, tools);
  return { ...address, version: original.metadata.resourceVersion };
}

export type CopySecrets = Command<'CopySecrets', { wanted: CopyAddress[] }>;

/** Keeps the wanted copies current, and removes the others. */
export const CopySecrets: CommonActor<CopySecrets> = {
  type: 'CopySecrets',
  run: async ({ wanted }, tools) => {
    const { observation, kube } = tools;
    let recorded = observation.cluster.status.secretCopies ?? [];
    const record = async (copies: SecretCopy[]): Promise<void> => {
      if (canonical(copies) === canonical(recorded)) return;
      await kube.patchStatus(referenceTo(observation.resource), {
        secretCopies: copies.length > 0 ? copies : undefined,
      });
      recorded = copies;
    };
    for (const { namespace, name } of recorded.filter((old) => !wanted.some((each) => isSameCopy(each, old))))
      await withdrawIfAllowed({ namespace, name }, tools);
    // Status is how a copy is found again, so it has each before that is made.
    await record(wanted.map((each) => recorded.find((old) => isSameCopy(each, old)) ?? each));
    const copies: SecretCopy[] = [];
    for (const address of wanted)
      copies.push(await copy(address, tools).catch((error: unknown) => ({ ...address, problem: asProblem(error) })));
    await record(copies);
    return done;
  },
};
