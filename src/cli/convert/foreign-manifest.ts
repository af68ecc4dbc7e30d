import { isRecord } from '../../lib/digest.ts';
import type { Path, Problem, SourceManifest } from '../manifests/parse-manifests.ts';

export type Json = Record<string, unknown>;

/** A field with such a value asks for nothing. `false` may turn off what is on by default, and so does not count. */
export function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return (
    value === undefined || value === null || value === '' || (isRecord(value) && Object.values(value).every(isBlank))
  );
}

const idOf = (path: Path): string => JSON.stringify(path);

interface Ledger {
  source: SourceManifest;
  settled: Set<string>;
  /** The fields that something inside was read of. */
  opened: Set<string>;
  remarks: Problem[];
}

/** One field of another operator's manifest. It remembers what was read, so that nothing is left out unsaid. */
export class Field {
  readonly value: unknown;
  readonly #path: Path;
  readonly #ledger: Ledger;

  private constructor(value: unknown, path: Path, ledger: Ledger) {
    this.value = value;
    this.#path = path;
    this.#ledger = ledger;
  }

  static rootOf(source: SourceManifest): Field {
    return new Field(source.value, [], { source, settled: new Set(), opened: new Set(), remarks: [] });
  }

  get isSet(): boolean {
    return !isBlank(this.value);
  }

  at(...steps: Path): Field {
    return steps.reduce<Field>((field, step) => {
      const { value } = field;
      const inner =
        typeof value === 'object' && value && Object.hasOwn(value, step) ? (value as Json)[step] : undefined;
      this.#ledger.opened.add(idOf(field.#path));
      return new Field(inner, [...field.#path, step], this.#ledger);
    }, this);
  }

  items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.at(index)) : [];
  }

  entries(): [string, Field][] {
    return isRecord(this.value) ? Object.keys(this.value).map((key) => [key, this.at(key)]) : [];
  }

  /** Counts it as carried over. The result is checked afterwards, so its type is taken on trust. */
  take<T = unknown>(): T | undefined {
    this.#ledger.settled.add(idOf(this.#path));
    return this.isSet ? (this.value as T) : undefined;
  }

  /** One of another type is not carried over. */
  text(): string | undefined {
    return typeof this.value === 'string' || typeof this.value === 'number'
      ? this.take<string | number>()?.toString()
      : undefined;
  }

  number(): number | undefined {
    return /^-?\d+$/.test(JSON.stringify(this.value ?? '').replaceAll('"', '')) ? Number(this.take()) : undefined;
  }

  flag(): boolean | undefined {
    return typeof this.value === 'boolean' ? this.take<boolean>() : undefined;
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text() ?? []);
  }

  record(): Json | undefined {
    return isRecord(this.value) ? this.take<Json>() : undefined;
  }

  /** Lists it as not carried over, if it is set. */
  leave(why: string): undefined {
    if (this.take() !== undefined) this.remark(why);
    return undefined;
  }

  remark(text: string): void {
    this.#ledger.remarks.push(this.#ledger.source.problem(this.#path, text));
  }

  /** Every remark, and every field that nothing has read, in the order of the file. */
  leftOut(): Problem[] {
    const { source, settled, opened, remarks } = this.#ledger;
    const unread = (field: Field): Problem[] => {
      const id = idOf(field.#path);
      if (settled.has(id) || !field.isSet) return [];
      const inner = opened.has(id) ? [...field.items(), ...field.entries().map(([, each]) => each)] : [];
      return inner.length > 0
        ? inner.flatMap(unread)
        : [source.problem(field.#path, 'it has no counterpart in Howdah')];
    };
    return [...remarks, ...unread(this)].sort((a, b) => a.line - b.line);
  }
}
