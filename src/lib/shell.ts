/** One word for a POSIX shell, whatever it holds. */
export function shellWord(text: string): string {
  if (text.includes('\0')) throw new Error('a command cannot hold a NUL character');
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
