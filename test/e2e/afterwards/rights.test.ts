import { createReadStream, readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { run } from '../support/kube.ts';

/** Kubernetes 1.35 asks for it beside `get`, and the local cluster is older. */
const NEEDED_ELSEWHERE = ['create pods/exec'];
/** The log may hold earlier runs, of other builds. */
const SINCE = Date.parse(process.env.HOWDAH_TESTS_BEGAN ?? '1970');

async function rightsUsed() {
  const [state, used] = [process.env.HOWDAH_LOCAL_STATE, new Set()];
  for (const log of readdirSync(state).filter((name) => /^audit.*\.log$/.test(name))) {
    for await (const line of createInterface(createReadStream(`${state}/${log}`))) {
      // An API server that was killed may have left half a line.
      if (!line.endsWith('}') || line.lastIndexOf('{"kind":"Event"') !== 0) continue;
      const { verb, objectRef = {}, responseStatus, stageTimestamp } = JSON.parse(line);
      if (responseStatus?.code === 403 || Date.parse(stageTimestamp) < SINCE) continue;
      const resource = [objectRef.resource, objectRef.subresource].filter(Boolean).join('/');
      used.add(`${verb} ${resource}`);
      // An apply that makes the object needs both.
      if (responseStatus?.code === 201) used.add(`create ${resource}`);
    }
  }
  return used;
}

test('the operator has no right that the other tests have not used', async () => {
  const rendered = await run('helm', ['template', 'howdah', 'charts/howdah', '--show-only', 'templates/rbac.yaml']);
  const granted = parseAllDocuments(rendered)
    .flatMap((document) => document.toJS()?.rules ?? [])
    .flatMap(({ verbs, resources }) => verbs.flatMap((verb) => resources.map((resource) => `${verb} ${resource}`)));
  const used = await rightsUsed();
  expect(granted.filter((right) => !used.has(right))).toEqual(NEEDED_ELSEWHERE);
});
