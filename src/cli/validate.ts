import { Command, Option } from 'commander';
import type { Problem, SourceManifest } from './manifests/parse-manifests.ts';
import { readManifests } from './manifests/read-manifests.ts';
import { isOurs, validateManifest } from './manifests/validate-manifest.ts';
import { outputOption } from './session.ts';
import { plain } from './terminal.ts';

export function filesOption(): Option {
  return new Option('-f, --filename <path>', 'a file, a folder, or - for standard input; may be repeated')
    .argParser((path: string, earlier?: string[]) => [...(earlier ?? []), path])
    .makeOptionMandatory();
}

export interface Checked {
  ours: SourceManifest[];
  others: SourceManifest[];
  problems: Problem[];
}

export async function check(paths: string[]): Promise<Checked> {
  const { manifests, problems } = await readManifests(paths);
  if (manifests.length + problems.length === 0) throw new Error(`there is no manifest in ${paths.join(', ')}`);
  const ours = manifests.filter(isOurs);
  return {
    ours,
    others: manifests.filter((manifest) => !isOurs(manifest)),
    problems: [...problems, ...manifests.flatMap(validateManifest)],
  };
}

export function describeProblems(problems: Problem[]): string {
  return plain(
    problems.map(({ file, line, field, cause }) => `${file}:${line}: ${field ? `${field}: ` : ''}${cause}`).join('\n'),
  );
}

export function validateCommand(): Command {
  return new Command('validate')
    .description('check manifests, with no cluster')
    .addOption(filesOption())
    .addOption(outputOption())
    .action(async ({ filename, output }: { filename: string[]; output?: string }) => {
      const { ours, others, problems } = await check(filename);
      const valid = problems.length === 0;
      const summary = `${ours.length} valid${others.length > 0 ? `, and ${others.length} of other kinds not checked` : ''}`;
      if (output)
        console.log(JSON.stringify({ valid, checked: ours.length, skipped: others.length, problems }, null, 2));
      else console.log(valid ? summary : describeProblems(problems));
      if (!valid) process.exitCode = 1;
    });
}
