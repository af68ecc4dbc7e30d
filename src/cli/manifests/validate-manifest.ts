import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { cronRefusal } from '../../api/common/cron.ts';
import { objectName } from '../../api/common/fields.ts';
import { API_VERSION, GROUP } from '../../api/common/names.ts';
import {
  type CustomKind,
  customKinds,
  jsonSchemaOf,
  openAPISchemaOf,
  propertiesOf,
  type Schema,
} from '../../api/operator/custom-kinds.ts';
import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Operation } from '../../api/postgres/operation.ts';
import { parameterRefusals } from '../../api/postgres/parameters.ts';
import { poolerRefusal } from '../../api/postgres/pooler-spec.ts';
import { targetRefusal } from '../../api/postgres/restore-spec.ts';
import { roleRefusal } from '../../api/postgres/role-spec.ts';
import { rulesRefusal, settingRefusal } from '../../api/redis/config.ts';
import type { FailoverSpec } from '../../api/redis/failover-spec.ts';
import { REDIS } from '../../api/redis/names.ts';
import { isRecord } from '../../lib/digest.ts';
import { memoize } from '../../lib/memoize.ts';
import { serverSideProblems } from './cel.ts';
import type { Path, Problem, SourceManifest } from './parse-manifests.ts';

type ReportedProblem = [Path, string];

function suggestion(given: unknown, choices: string[]): string {
  if (typeof given !== 'string' || given.length > 64 || choices.length === 0) return '';
  const best = closest(
    given.toLowerCase(),
    choices.map((choice) => choice.toLowerCase()),
  );
  const isNear =
    distance(given.toLowerCase(), best) <= Math.max(2, best.length / 3) || best.startsWith(given.toLowerCase());
  return isNear ? `. Did you mean "${choices.find((choice) => choice.toLowerCase() === best)}"?` : '';
}

const strings = z.record(z.string(), z.string());
const SERVER_SET = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'ownerReferences',
  'finalizers',
  'selfLink',
];

const metadata = z
  .strictObject({
    name: objectName.optional(),
    generateName: z.string().optional(),
    namespace: objectName.optional(),
    labels: strings.optional(),
    annotations: strings.optional(),
    ...Object.fromEntries(SERVER_SET.map((field) => [field, z.unknown().optional()])),
  })
  .refine(({ name, generateName }) => name ?? generateName, { path: ['name'], message: 'is required' });

const schemasOf = memoize((custom: CustomKind) => {
  const whole = z.strictObject({
    apiVersion: z.literal(API_VERSION),
    kind: z.string(),
    metadata,
    spec: custom.spec,
    status: z.unknown().optional(),
  });
  return { whole, fields: jsonSchemaOf(whole), crd: openAPISchemaOf(custom) };
});

function fieldsAt(schema: Schema, [step, ...rest]: Path): string[] {
  if (step === undefined) return propertiesOf(schema).map(([name]) => name);
  const next = typeof step === 'number' ? schema.items : propertiesOf(schema).find(([name]) => name === step)?.[1];
  return isRecord(next) ? fieldsAt(next, rest) : [];
}

function findingsOf(issue: z.core.$ZodIssue, fields: Schema): ReportedProblem[] {
  const path = issue.path as Path;
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => [[...path, key], `unknown field${suggestion(key, fieldsAt(fields, path))}`]);
  if (issue.input === undefined && issue.code !== 'custom') return [[path, 'is required']];
  if (issue.code === 'invalid_value')
    return [[path, `must be ${issue.values.join(' or ')}${suggestion(issue.input, issue.values.map(String))}`]];
  const needsQuotes = issue.code === 'invalid_type' && issue.expected === 'string' && typeof issue.input !== 'object';
  return [[path, issue.message.replace(/^Invalid \w+: /, '') + (needsQuotes ? '. Put it in quotes' : '')]];
}

/** The API server drops a field that is null. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (inner === null ? [] : [[key, withoutNulls(inner)]])),
  );
}

/** What only the operator would refuse. */
function refusalsOf({
  parameters,
  roles = [],
  poolers = [],
  backup,
  source,
  restore,
}: Partial<ClusterSpec & Operation['spec']>): ReportedProblem[] {
  const found: [Path, string | undefined][] = [
    ...parameterRefusals({ ...parameters }).map(
      ({ name, message }): ReportedProblem => [['parameters', name], message],
    ),
    ...(backup?.schedules ?? []).map((each, index): [Path, string | undefined] => [
      ['backup', 'schedules', index, 'cron'],
      cronRefusal(each),
    ]),
    ...roles.map((role, index): [Path, string | undefined] => [['roles', index], roleRefusal(role)]),
    ...poolers.map((pooler, index): [Path, string | undefined] => [
      ['poolers', index, 'parameters'],
      poolerRefusal(pooler),
    ]),
    [['source', 'restore'], targetRefusal(source?.restore?.target)],
    [['restore'], targetRefusal(restore?.target)],
  ];
  return found.flatMap(([path, cause]): ReportedProblem[] => (cause ? [[['spec', ...path], cause]] : []));
}

function redisRefusalsOf({ config, users }: FailoverSpec): ReportedProblem[] {
  const found = [
    ...Object.keys(config).map((name) => ({ path: ['config', name], cause: settingRefusal(name) })),
    ...users.map(({ rules }, index) => ({ path: ['users', index, 'rules'], cause: rulesRefusal(rules) })),
  ];
  return found.flatMap(({ path, cause }): ReportedProblem[] => (cause ? [[['spec', ...path], cause]] : []));
}

function check(custom: CustomKind, value: unknown): ReportedProblem[] {
  const { whole, fields, crd } = schemasOf(custom);
  const stated = withoutNulls(value) as { spec: object };
  const parsed = whole.safeParse(stated, { reportInput: true });
  if (!parsed.success) return parsed.error.issues.flatMap((issue) => findingsOf(issue, fields));
  const { metadata: given, spec } = parsed.data as {
    metadata: { name?: string; generateName?: string };
    spec: Partial<ClusterSpec & Operation['spec']>;
  };
  const stored = Object.entries(spec).filter(([field]) => field in stated.spec || !custom.undefaulted?.includes(field));
  const named = { spec: Object.fromEntries(stored), metadata: { name: given.name ?? `${given.generateName}xxxxx` } };
  const refusals = serverSideProblems(crd, named).map(
    ([path, cause]): ReportedProblem => [path.length > 0 ? path : ['metadata', 'name'], cause],
  );
  return [
    ...(custom.kind === REDIS.kind ? redisRefusalsOf(parsed.data.spec as FailoverSpec) : refusalsOf(spec)),
    ...refusals,
  ];
}

export function isOurs({ value }: SourceManifest): boolean {
  const group = String(value.apiVersion).split('/')[0] ?? '';
  // Crunchy's operator has a PostgresCluster too, in a group that is nothing like ours.
  return (
    distance(group.slice(0, 64), GROUP) <= 2 ||
    (!String(value.apiVersion).includes('.') && customKinds.some(({ kind }) => kind === value.kind))
  );
}

/** What the API server, or else the operator, would say of it. Other kinds only need to say what they are. */
export function validateManifest(manifest: SourceManifest): Problem[] {
  const { value } = manifest;
  const missing = ['apiVersion', 'kind'].filter((field) => typeof value[field] !== 'string');
  const custom = customKinds.find(({ kind }) => kind === value.kind);
  const [near] = Object.keys(value).filter((key) => missing.includes(key.trim()));
  if (near)
    return [
      manifest.problem(
        [near],
        `has an invisible character in its name, as text from a web page may. Type ${near.trim()} again`,
      ),
    ];
  if (!isOurs(manifest)) return missing.map((field) => manifest.problem([field], 'is required'));
  const unknownKind: ReportedProblem = [
    ['kind'],
    `Howdah has no such kind${suggestion(
      value.kind,
      customKinds.map(({ kind }) => kind),
    )}`,
  ];
  return (custom ? check(custom, value) : [unknownKind])
    .map(([path, cause]) => manifest.problem(path, cause))
    .sort((a, b) => a.line - b.line);
}
