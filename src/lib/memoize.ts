import { isDeepStrictEqual } from 'node:util';

/** For a pure function of an object that never changes, such as an observation. The result goes when the object does. */
export function memoize<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as Result;
  };
}

/** The same for a function that also takes plain data. Only the last result is kept for each object. */
export function memoizeLast<Key extends object, Data extends unknown[], Result>(
  compute: (key: Key, ...data: Data) => Result,
): (key: Key, ...data: Data) => Result {
  const lasts = new WeakMap<Key, { data: Data; result: Result }>();
  return (key, ...data) => {
    const last = lasts.get(key);
    const result = last && isDeepStrictEqual(last.data, data) ? last.result : compute(key, ...data);
    lasts.set(key, { data, result });
    return result;
  };
}
