import { Command } from 'commander';
import { stringify } from 'yaml';
import { readManifests } from '../manifests/read-manifests.ts';
import { outputOption } from '../session.ts';
import { describeProblems, filesOption } from '../validate.ts';
import { convertManifests } from './convert-manifests.ts';

const STARTS_EMPTY = 'A cluster made from this starts empty. Add source.import or standby to bring the data over.';

async function convert({ filename, output }: { filename: string[]; output?: string }): Promise<void> {
  const read = await readManifests(filename);
  if (read.problems.length > 0) throw new Error(`the manifests cannot be read:\n${describeProblems(read.problems)}`);
  const conversion = convertManifests(read.manifests);
  const { manifests, leftOut, problems } = conversion;
  if (manifests.length === 0)
    throw new Error(`there is no cluster of Zalando's operator, CloudNativePG or RadonDB in ${filename.join(', ')}`);
  if (problems.length > 0) process.exitCode = 1;
  if (output) return console.log(JSON.stringify(conversion, null, 2));
  // kubectl reads YAML 1.1, where a bare `on` is no text.
  const documents = manifests.map((each) => stringify(each, { version: '1.1', aliasDuplicateObjects: false }));
  process.stdout.write(`# ${STARTS_EMPTY}\n${documents.join('---\n')}`);
  if (leftOut.length > 0) console.error(`Not carried over as it was:\n${describeProblems(leftOut)}`);
  if (problems.length > 0) console.error(`The result is not valid yet:\n${describeProblems(problems)}`);
}

export function convertCommand(): Command {
  return new Command('convert')
    .description("turn a manifest of Zalando's operator, CloudNativePG or RadonDB into a PostgresCluster")
    .addOption(filesOption())
    .addOption(outputOption())
    .action(convert);
}
