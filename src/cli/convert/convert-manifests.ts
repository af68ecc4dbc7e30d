import { API_VERSION } from '../../api/common/names.ts';
import { POSTGRES } from '../../api/postgres/names.ts';
import { isRecord } from '../../lib/digest.ts';
import { fieldOf, type Path, type Problem, type SourceManifest } from '../manifests/parse-manifests.ts';
import { validateManifest } from '../manifests/validate-manifest.ts';
import { cloudNativePG } from './cloudnative-pg.ts';
import type { Converter } from './converter.ts';
import { Field, isBlank, type Json } from './foreign-manifest.ts';
import { radonDB } from './radondb.ts';
import { zalando } from './zalando.ts';

const CONVERTERS = [zalando, cloudNativePG, radonDB];
/** What Kubernetes adds to an object. */
const SERVER_METADATA = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'managedFields',
  'finalizers',
  'selfLink',
];
/** Leaving one thing out may make another invalid, but not for ever. */
const MOST_ROUNDS = 1000;

export interface Conversion {
  manifests: Json[];
  /** The fields that were not carried over, or not as they were. */
  leftOut: Problem[];
  /** What is still wrong with the result, and cannot be left out of it. */
  problems: Problem[];
}

/** Lists keep what they were given, since `{}` means something in a pod's template. */
function withoutBlanks(value: unknown, isInTemplate = false): unknown {
  if (Array.isArray(value)) return isInTemplate ? value : value.map((item) => withoutBlanks(item));
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, inner]) => !isBlank(inner));
  return Object.fromEntries(
    kept.map(([key, inner]) => [key, withoutBlanks(inner, isInTemplate || key === 'podTemplate')]),
  );
}

/** Removes the field, or else the nearest entry or block around it that is there. Gives which. */
function removeAt(manifest: Json, path: Path): Path | undefined {
  const [last = ''] = path.slice(-1);
  if (path.length < 2 || path[0] !== 'spec' || (path[1] === 'storage' && path[2] !== 'className')) return undefined;
  const parent = path.slice(0, -1).reduce<unknown>((inner, step) => (inner as Json | undefined)?.[step], manifest);
  if (typeof parent !== 'object' || !parent || !Object.hasOwn(parent, last))
    return removeAt(manifest, path.slice(0, -1));
  if (Array.isArray(parent)) parent.splice(Number(last), 1);
  else Reflect.deleteProperty(parent, last);
  return path;
}

/** Takes out what Howdah would refuse, and says so. Gives the refusals that are left. */
function makeValid(manifest: Json, cluster: Field): string[] {
  for (let round = 0; ; round++) {
    const found: [Path, string][] = [];
    const problem = (path: Path, cause: string): Problem => ({
      file: '',
      line: found.push([path, cause]),
      field: '',
      cause,
    });
    validateManifest({ value: manifest, problem });
    const isMended = found.some(([path, cause]) => {
      const removed = round < MOST_ROUNDS && removeAt(manifest, path);
      if (!removed) return false;
      const refused = removed.length === path.length ? 'it' : fieldOf(path);
      const outcome = fieldOf(removed) === 'spec.version' ? 'gets its default in' : 'is left out of';
      cluster.remark(`${fieldOf(removed)} ${outcome} the result, since ${refused} is refused: ${cause}`);
      return true;
    });
    if (!isMended) return found.map(([path, cause]) => `${fieldOf(path)} of the result: ${cause}`);
  }
}

function open(source: SourceManifest): Field {
  const root = Field.rootOf(source);
  for (const name of ['apiVersion', 'kind', 'status']) root.at(name).take();
  for (const name of ['name', 'namespace', ...SERVER_METADATA]) root.at('metadata', name).take();
  root.at('metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration').take();
  return root;
}

const converterOf = ({ value }: SourceManifest): Converter | undefined =>
  CONVERTERS.find(({ group }) => String(value.apiVersion).startsWith(`${group}/`));

/** Objects of other groups, such as Secrets, are passed over. */
export function convertManifests(sources: SourceManifest[]): Conversion {
  const foreign = sources.flatMap((source) => {
    const converter = converterOf(source);
    return converter ? { source, converter, kind: String(source.value.kind), root: open(source) } : [];
  });
  const used = new Set(foreign.filter(({ kind, converter }) => kind === converter.kind));
  const problems: Problem[] = [];
  const manifests = [...used].map(({ source, converter, root }) => {
    const [name, namespace] = ['name', 'namespace'].map((key) => root.at('metadata', key).text());
    const own = foreign.filter((each) => {
      const path =
        each.converter === converter &&
        Object.hasOwn(converter.companions, each.kind) &&
        converter.companions[each.kind];
      const isBeside = (each.root.at('metadata', 'namespace').text() ?? namespace) === namespace;
      return path && isBeside && each.root.at(...path).text() === name;
    });
    for (const each of own) used.add(each);
    const spec = converter.specOf(root, (kind) => own.filter((each) => each.kind === kind).map((each) => each.root));
    const metadata = {
      name,
      namespace,
      labels: converter === radonDB ? undefined : root.at('metadata', 'labels').record(),
    };
    const manifest = withoutBlanks(
      structuredClone({ apiVersion: API_VERSION, kind: POSTGRES.kind, metadata, spec }),
    ) as Json;
    problems.push(...makeValid(manifest, root).map((cause) => source.problem([], cause)));
    return withoutBlanks(manifest) as Json;
  });
  const leftOut = foreign.flatMap((each) => {
    const isCompanion = Object.hasOwn(each.converter.companions, each.kind);
    const why = isCompanion ? 'its cluster is not among these manifests' : 'it has no counterpart in Howdah';
    return used.has(each)
      ? each.root.leftOut()
      : [each.source.problem(['kind'], `this ${each.kind} is left out: ${why}`)];
  });
  return { manifests, leftOut, problems };
}
