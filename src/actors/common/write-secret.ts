import { addressOf, exactReferenceTo, type Manifest } from '../../api/common/objects.ts';
import { matchesSecret } from '../../builders/common/drift.ts';
import { childOf } from '../../observe/common/observation.ts';
import type { CommonTools } from './actor.ts';
import { readOwn } from './read-own.ts';

/** For a Secret that is made from others, and owes nothing to what it held before. */
export async function writeSecret(manifest: Manifest, tools: CommonTools): Promise<void> {
  if (matchesSecret(manifest, childOf(tools.observation, 'Secret', manifest.metadata.name))) return;
  const live = await readOwn(addressOf(manifest), tools);
  await tools.kube.apply(manifest, live && exactReferenceTo(live));
}
