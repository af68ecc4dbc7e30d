export type Parameters = Record<string, string>;

export function postgresqlConf(parameters: Parameters): string {
  return Object.entries(parameters)
    .map(([name, value]) => `${name} = '${value.replaceAll('\\', '\\\\').replaceAll("'", "''")}'\n`)
    .join('');
}
