import { readFileSync } from 'node:fs';

/** The code blocks of a page, by the heading that they are under. */
export function codeBlocksOf(page) {
  const sections = readFileSync(`docs/${page}.md`, 'utf8').split(/^#{2,} /m);
  const blocksIn = (text) =>
    [...text.matchAll(/^( *)```(\w+)\n([^]*?)^\1```$/gm)].map(([, indent, language, code]) => ({
      language,
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }));
  return Object.fromEntries(sections.map((text) => [text.slice(0, text.indexOf('\n')), blocksIn(text)]));
}
