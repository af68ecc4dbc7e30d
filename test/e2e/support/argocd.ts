import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { run } from './kube.ts';

function inLua(value) {
  if (typeof value !== 'object') return JSON.stringify(value);
  const keyOf = (key) => (Array.isArray(value) ? Number(key) + 1 : JSON.stringify(key));
  return `{${Object.entries(value)
    .map(([key, inner]) => `[${keyOf(key)}] = ${inLua(inner)}`)
    .join(', ')}}`;
}

/** What the shipped check makes of an object, run as Argo CD runs it: with `obj`, and no libraries. */
export function healthOf({ kind, metadata: { generation }, status }) {
  const checks = parse(readFileSync('deploy/argocd-health.yaml', 'utf8')).data;
  const check = checks[`resource.customizations.health.howdah.dev_${kind}`];
  const given = `{ipairs = ipairs, obj = ${inLua({ metadata: { generation }, status })}}`;
  return run(
    `${process.env.HOWDAH_RELEASE_TOOLS}/lua`,
    ['-'],
    `print(load([==[${check}]==], 'check', 't', ${given})().status)`,
  );
}
