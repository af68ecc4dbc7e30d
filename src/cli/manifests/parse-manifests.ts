import { type Document, isMap, isScalar, isSeq, LineCounter, type Node, parseAllDocuments, type Tags } from 'yaml';
import { isRecord } from '../../lib/digest.ts';

export type Path = (string | number)[];

export interface Problem {
  file: string;
  line: number;
  /** As in `spec.hba[0]`. Empty when the text itself cannot be read. */
  field: string;
  cause: string;
}

/** One object of a file. */
export interface SourceManifest {
  value: Record<string, unknown>;
  /** A problem with a field, placed at its line, or at that of the nearest field around it. */
  problem(path: Path, cause: string): Problem;
}

export interface Parsed {
  manifests: SourceManifest[];
  problems: Problem[];
}

/** kubectl reads YAML 1.1, where `off` is false, but keeps `01:30` and dates as text. */
const AS_KUBECTL = {
  schema: 'yaml-1.1',
  prettyErrors: false,
  customTags: (tags: Tags): Tags =>
    tags.filter((tag) => typeof tag === 'string' || (tag.format !== 'TIME' && !tag.tag.endsWith(':timestamp'))),
};

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = (node as Node | null)?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    offset = ((pair?.key ?? item) as Node | undefined)?.range?.[0] ?? offset;
    node = pair?.value ?? item;
  }
  return offset;
}

export function fieldOf(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step)).join('');
}

/** kubectl also takes JSON objects one after another, as jq prints them. A marker makes each a document. */
function separateJsonObjects(text: string): { yaml: string; added: number[] } {
  if (!text.trimStart().startsWith('{')) return { yaml: text, added: [] };
  const [added, parts]: [number[], string[]] = [[], []];
  let [depth, from, length] = [0, 0, 0];
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/g)) {
    depth += Number(token === '{') - Number(token === '}');
    if (token !== '}' || depth > 0 || !/^\s*\{/.test(text.slice(index + 1, index + 256))) continue;
    parts.push(text.slice(from, index + 1), '\n--- ');
    length += index + 1 - from + 5;
    added.push(length);
    from = index + 1;
  }
  return { yaml: parts.join('') + text.slice(from), added };
}

export function parseManifests(text: string, file: string): Parsed {
  const lineCounter = new LineCounter();
  const { yaml, added } = separateJsonObjects(text.replace(/\r(?!\n)/g, '\n'));
  const at = (offset: number, field: string, cause: string): Problem => {
    const line = lineCounter.linePos(offset).line - added.filter((end) => end <= offset).length;
    return { file, line, field, cause };
  };
  const parsed: Parsed = { manifests: [], problems: [] };

  const collect = (document: Document, value: unknown, root: Path): void => {
    const problem = (path: Path, cause: string): Problem =>
      at(offsetOf(document, [...root, ...path]), fieldOf(path), cause);
    if (!isRecord(value)) parsed.problems.push(problem([], 'a manifest must be an object, with apiVersion and kind'));
    else if (Array.isArray(value.items) && String(value.kind).endsWith('List')) {
      for (const [index, item] of value.items.entries()) collect(document, item, [...root, 'items', index]);
    } else parsed.manifests.push({ value, problem });
  };

  for (const document of parseAllDocuments(yaml, { ...AS_KUBECTL, lineCounter })) {
    // Later errors mostly follow from the first.
    const [error] = document.errors;
    try {
      const value: unknown = error ? null : document.toJS();
      if (error) parsed.problems.push(at(error.pos[0], '', error.message));
      else if (value !== null) collect(document, value, []);
    } catch (failure) {
      parsed.problems.push(at(document.range[0], '', (failure as Error).message));
    }
  }
  return parsed;
}
