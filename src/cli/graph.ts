import { Command, Option } from 'commander';
import { postgres } from '../engines/postgres.ts';
import { mermaidOf } from '../machines/graph/mermaid.ts';

export function graphCommand(): Command {
  return new Command('graph')
    .description("print the cluster's statechart as Mermaid")
    .addOption(new Option('--region <name...>', 'only these parallel regions').choices(postgres.graph.regions))
    .option('--steps', 'also draw the sub-states of each step')
    .action(({ region, steps }: { region?: string[]; steps?: boolean }) => {
      process.stdout.write(mermaidOf(postgres.graph, { regions: region, steps }));
    });
}
