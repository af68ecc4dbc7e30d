import { z } from 'zod';
import { CONTRACT_VERSION, commands, messages } from '../../src/api/postgres/contract/index.ts';

/** The operator skips a field that it does not know. Tests refuse it, so that none goes undeclared. */
function closed(message: z.ZodType): object {
  const { $schema: _, ...schema } = z.toJSONSchema(message, {
    io: 'input',
    override: ({ jsonSchema }) => {
      if (jsonSchema.type === 'object') jsonSchema.additionalProperties ??= false;
    },
  });
  return schema;
}

export function contractSchema(): object {
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    $comment: 'Generated from src/api/postgres/contract by "npm run generate".',
    version: CONTRACT_VERSION,
    commands,
    $defs: Object.fromEntries(Object.entries(messages).map(([name, message]) => [name, closed(message)])),
  };
}
