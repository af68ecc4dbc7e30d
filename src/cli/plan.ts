import type { Command } from 'commander';
import type { CommonResource } from '../api/common/cluster.ts';
import type { Run } from '../api/common/run.ts';
import { settingsSchema } from '../api/operator/settings.ts';
import { engineFor } from '../engines/engines.ts';
import { getObject } from '../kube/read.ts';
import type { Plan, PlanContext, Planner, PlanStep } from '../plan/common/plan.ts';
import { planRun } from '../plan/common/run.ts';
import { postgresPlanner } from '../plan/postgres/planner.ts';
import { redisPlanner } from '../plan/redis/planner.ts';
import { operatorSettings } from './operator-settings.ts';
import { kubeCommand, type KubeOptions, operatorNamespaceOption, outputOption, Session } from './session.ts';
import { check, describeProblems, filesOption } from './validate.ts';

type Options = KubeOptions & { filename: string[]; operatorNamespace: string };

const PLANNERS: Planner[] = [postgresPlanner, redisPlanner];

function describeStep({ description, clients, waitsFor }: PlanStep, index: number): string {
  const when = { window: ' [waits for a maintenance window]', resume: ' [waits until the pause ends]', now: '' }[
    waitsFor ?? 'now'
  ];
  return `${`${index + 1}.`.padStart(4)} ${description}${when}${clients ? `\n       Clients: ${clients}.` : ''}`;
}

function summaryOf(steps: PlanStep[], warnings: string[]): string {
  if (steps.some(({ clients }) => clients)) return 'Clients will notice.';
  if (warnings.length > 0) return 'Read the warnings before you apply this.';
  return steps.length > 0 ? 'Clients will not notice.' : 'Nothing would be restarted, reloaded or replaced.';
}

function describePlan({ cluster, steps, refusals, warnings, notes }: Plan): string {
  return [
    `${cluster}:`,
    ...steps.map(describeStep),
    ...refusals.map((refusal) => `  Refused: ${refusal}`),
    ...warnings.map((warning) => `  Warning: ${warning}`),
    ...notes.map((note) => `  ${note}`),
    `  ${summaryOf(steps, warnings)}`,
  ].join('\n');
}

async function plan(options: Options): Promise<void> {
  const { ours, others, problems } = await check(options.filename);
  if (problems.length > 0) throw new Error(`the manifests are not valid:\n${describeProblems(problems)}`);
  if (ours.length === 0) throw new Error(`there is nothing of Howdah's in ${options.filename.join(', ')}`);

  const session = new Session(options);
  const settings = await operatorSettings(session.connection, options.operatorNamespace);
  const context: PlanContext = {
    connection: session.connection,
    settings: settings ?? settingsSchema.parse({}),
    beside: others.map(({ value }) => value),
    runtimeOf: (cluster) => engineFor(cluster.engine.kind).runtimeOf(cluster, session.connection),
  };
  const plans: Plan[] = [];
  for (const { value: manifest } of ours) {
    const { name, namespace = session.namespace } = manifest.metadata as { name?: string; namespace?: string };
    if (!name) throw new Error('an object with only a generateName cannot be applied');
    if (options.namespace && namespace !== options.namespace)
      throw new Error(`${name} is in the namespace ${namespace}, not in ${options.namespace}`);
    const { kind } = engineFor(String(manifest.kind)).names;
    const planner = PLANNERS.find((each) => each.kind === kind) as Planner;
    if (manifest.kind !== kind) {
      const run = manifest as unknown as Run;
      const exists = await getObject(session.connection, { kind: run.kind, name, namespace });
      const cluster: CommonResource | undefined = await getObject(session.connection, {
        kind,
        name: run.spec.cluster,
        namespace,
      });
      plans.push(planRun(planner, run, namespace, !!exists, cluster?.status));
      continue;
    }
    const made = await planner.planCluster({ kind, name, namespace }, manifest, context);
    if (!settings)
      made.notes.push(
        `The operator's settings could not be read in ${options.operatorNamespace}, so the defaults are assumed.`,
      );
    plans.push(made);
  }
  session.print({ plans }, plans.map(describePlan).join('\n\n'));
  if (plans.some(({ refusals }) => refusals.length > 0)) process.exitCode = 1;
}

export function planCommand(): Command {
  return kubeCommand('plan', 'say what applying manifests would do, and change nothing')
    .addOption(filesOption())
    .addOption(operatorNamespaceOption())
    .addOption(outputOption())
    .action(plan);
}
