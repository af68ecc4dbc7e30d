import { Command, Option } from 'commander';
import { parse } from 'yaml';
import { z } from 'zod';
import { describeIssues } from '../api/common/fields.ts';
import { OPERATOR } from '../api/operator/names.ts';
import { settingsSchema } from '../api/operator/settings.ts';
import { runOperator } from '../operator/run-operator.ts';

const port = z.coerce.number().int().min(0).max(65535);

const options = z.object({
  settings: z
    .string()
    .transform((text): unknown => parse(text) ?? {})
    .pipe(settingsSchema),
  leaseNamespace: z.string(),
  port,
  debugPort: port,
});

export function operatorCommand(): Command {
  return new Command('operator')
    .description('run the operator')
    .addOption(
      new Option('--settings <yaml>', "the operator's settings, as YAML or JSON").env('HOWDAH_SETTINGS').default('{}'),
    )
    .option('--lease-namespace <name>', 'where replicas elect their leader', OPERATOR.namespace)
    .option('--port <number>', 'for /healthz, /readyz and /metrics', '8080')
    .option('--debug-port <number>', 'for the visualizer, on 127.0.0.1; 0 for any', String(OPERATOR.visualizerPort))
    .action(async (given: unknown) => {
      const parsed = options.safeParse(given);
      if (!parsed.success) throw new Error(describeIssues(parsed.error));
      const stopping = new AbortController();
      for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());
      await runOperator(parsed.data, stopping.signal);
    });
}
