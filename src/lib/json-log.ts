import { z } from 'zod';
import { readJson } from './read-json.ts';

const record = z.object({
  logger: z.string(),
  message: z.string(),
  level: z.string().optional(),
  prefix: z.string().optional(),
  pid: z.number().optional(),
  user: z.string().optional(),
  database: z.string().optional(),
});

function lineAsText(line: string): string {
  const found = line.startsWith('{') && readJson(record, line);
  if (!found) return line;
  const {
    logger,
    message,
    level,
    pid,
    user,
    database,
    prefix = `[${pid}] ${user ? `${user}@${database} ` : ''}`,
  } = found;
  if (logger === 'postgres') return `${prefix}${level}:  ${message}`;
  return level ? `${level}: ${message}` : message;
}

/** A container's log as its programs wrote it, but for the times, whichever `logFormat` it has. */
export const logAsText = (log: string): string => log.split('\n').map(lineAsText).join('\n');
