import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const STEP = `
import { allow } from '${resolve('src/machines/cluster/define-step.ts')}';
import { EnsureResource } from '${resolve('src/actors/common/ensure-resource.ts')}';
import { RemoveResource } from '${resolve('src/actors/common/remove-resource.ts')}';
import type { RuleResult } from '${resolve('src/machines/cluster/types.ts')}';
declare const rule: () => RuleResult<RemoveResource>;
allow({ rule }, EnsureResource, RemoveResource);
allow({ rule }, EnsureResource);
allow({ rule });
`;

test('a rule that returns a command which its step does not allow fails to compile', () => {
  // Here, the project's types are found.
  const folder = mkdtempSync('node_modules/.steps-');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(`${folder}/step.mts`, STEP.trim());
  const project = { extends: resolve('tsconfig.json'), files: ['step.mts'], include: [] };
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify(project));
  const { stdout } = spawnSync('node_modules/.bin/tsc', ['--project', folder, '--pretty', 'false'], {
    encoding: 'utf8',
  });
  const errors = [...stdout.matchAll(/(\w+\.m?ts)\((\d+),\d+\): error/g)].map(([, file, line]) => `${file}:${line}`);
  expect(errors).toEqual(['step.mts:7', 'step.mts:8']);
});
