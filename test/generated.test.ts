import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { chartValuesSchema } from '../scripts/generate/chart-values.ts';
import { crdOf } from '../scripts/generate/crd.ts';
import { fieldReference } from '../scripts/generate/field-reference.ts';
import { contractSchema } from '../scripts/generate/image-contract.ts';
import { customKinds } from '../src/api/operator/custom-kinds.ts';
import { postgres } from '../src/engines/postgres.ts';
import { mermaidOf } from '../src/machines/graph/mermaid.ts';

// `npm run generate` rewrites these files.

test.each(customKinds)('the CRD of $kind is that of the schema', async (custom) => {
  const text = `# Generated from src/api by "npm run generate".\n${stringify(crdOf(custom), { lineWidth: 0, aliasDuplicateObjects: false, version: '1.1' })}`;
  await expect(text).toMatchFileSnapshot(`../crds/${custom.plural}.yaml`);
  // A copy, since Flux drops symbolic links from a git source.
  await expect(text).toMatchFileSnapshot(`../charts/howdah/definitions/${custom.plural}.yaml`);
});

test('the field reference is that of the schema', async () => {
  await expect(fieldReference()).toMatchFileSnapshot('../docs/reference.md');
});

test("the chart's values schema is that of the settings", async () => {
  await expect(chartValuesSchema()).toMatchFileSnapshot('../charts/howdah/values.schema.json');
});

test("the image's contract is that of the schemas", async () => {
  await expect(`${JSON.stringify(contractSchema(), null, 2)}\n`).toMatchFileSnapshot(
    '../images/postgres/contract.schema.json',
  );
});

test("the architecture page's chart is that of the machine", async () => {
  const page = readFileSync(new URL('../docs/architecture.md', import.meta.url), 'utf8');
  const between = /(?<=<!-- chart: .* -->\n)[^]*(?=<!-- end of chart -->)/;
  expect(page).toMatch(between);
  const chart = `\`\`\`mermaid\n${mermaidOf(postgres.graph, { regions: ['lifecycle'] })}\`\`\`\n`;
  await expect(page.replace(between, () => chart)).toMatchFileSnapshot('../docs/architecture.md');
});

test('case 55: the chart has no symbolic link, which Flux would drop', () => {
  const entries = readdirSync('charts', { recursive: true, withFileTypes: true });
  expect(entries.map(({ name }) => name)).toContain('postgresclusters.yaml');
  expect(entries.filter((entry) => entry.isSymbolicLink())).toEqual([]);
});

test('case 63: the lock file has an arm64 build of each package that has an x64 one', () => {
  const paths = Object.keys(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages);
  const wanted = paths.filter((path) => path.includes('linux-x64')).map((path) => path.replace('x64', 'arm64'));
  expect(wanted).toContain('node_modules/@esbuild/linux-arm64');
  expect(wanted.filter((path) => !paths.includes(path))).toEqual([]);
});
