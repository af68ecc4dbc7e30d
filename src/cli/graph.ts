import { Command, Option } from 'commander';
import { POSTGRES } from '../api/postgres/names.ts';
import { engineFor, engines } from '../engines/engines.ts';
import { postgres } from '../engines/postgres.ts';
import { mermaidOf } from '../machines/graph/mermaid.ts';

export function graphCommand(): Command {
  return new Command('graph')
    .description("print the cluster's statechart as Mermaid")
    .addOption(new Option('--region <name...>', 'only these parallel regions').choices(postgres.graph.regions))
    .addOption(
      new Option('--kind <kind>', 'whose chart').choices(engines.map(({ names }) => names.kind)).default(POSTGRES.kind),
    )
    .option('--steps', 'also draw the sub-states of each step')
    .action(({ kind, region, steps }: { kind: string; region?: string[]; steps?: boolean }) => {
      const { graph } = engineFor(kind);
      const unknown = region?.find((name) => !graph.regions.includes(name));
      if (unknown) throw new Error(`a ${kind} has no region ${unknown}. It has ${graph.regions.join(', ')}`);
      process.stdout.write(mermaidOf(graph, { regions: region, steps }));
    });
}
