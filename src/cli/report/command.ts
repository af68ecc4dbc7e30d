import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Command } from 'commander';
import { pack } from 'tar-stream';
import { stringify } from 'yaml';
import manifest from '../../../package.json' with { type: 'json' };
import { timestamp } from '../../lib/time.ts';
import { kubeCommand, type KubeOptions, operatorNamespaceOption, Session } from '../session.ts';
import { plain } from '../terminal.ts';
import { Gathering } from './gather.ts';
import { redactor } from './redaction.ts';

/** It overwrites nothing, and only its owner may read it. */
async function writeArchive(path: string, folder: string, files: [name: string, text: string][]): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  const archive = pack();
  for (const [name, text] of files) archive.entry({ name: `${folder}/${name}` }, text);
  archive.finalize();
  await pipeline(archive, createGzip(), file.createWriteStream());
}

async function report(
  name: string,
  options: KubeOptions & { file?: string; operatorNamespace: string },
): Promise<void> {
  const session = new Session(options);
  const resource = await session.anyCluster(name);
  const [gathering, now] = [new Gathering(session, resource), timestamp(Date.now())];
  await gathering.all(options.operatorNamespace);
  const { files, secrets, containers, missing } = gathering;
  const { metadata, status, kind, spec } = resource;
  const summary = [
    `${kind} ${metadata.namespace}/${metadata.name} at ${now}, by howdah ${manifest.version}`,
    `${status?.state}: ${status?.step}`,
    ...missing.sort().map((why) => `Missing: ${why}`),
  ];
  const redact = redactor(secrets, [spec, containers]);
  // Each text is searched before YAML folds or escapes it.
  const asText = (content: unknown): string =>
    typeof content === 'string'
      ? redact(content)
      : stringify(content, (_, value: unknown) => (typeof value === 'string' ? redact(value) : value));
  const all = [...files.set('summary.txt', `${summary.join('\n')}\n`)].sort(([a], [b]) => a.localeCompare(b));
  const folder = `howdah-report-${metadata.name}-${now.replace(/\W/g, '')}`;
  const path = options.file ?? `${folder}.tar.gz`;
  await writeArchive(
    path,
    folder,
    all.map(([file, content]) => [file, asText(content)]),
  );
  for (const why of missing) console.error(plain(`Missing: ${redact(why)}`));
  console.log(plain(`Wrote ${path}. Passwords and keys are taken out, but the logs may quote queries and rows.`));
}

export function reportCommand(): Command {
  return kubeCommand('report', 'write one archive for a support request, with no secret in it')
    .argument('<cluster>')
    .option('--file <path>', 'default: howdah-report-NAME-TIME.tar.gz')
    .addOption(operatorNamespaceOption())
    .action(report);
}
