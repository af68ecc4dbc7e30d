import manifest from '../../../package.json' with { type: 'json' };

export const VERSION = manifest.version;

/** Where commands look for the operator, unless they are told otherwise. */
export const OPERATOR = { namespace: 'howdah-system', lease: 'howdah', visualizerPort: 8081 };
