/** Where commands look for the operator, unless they are told otherwise. */
export const OPERATOR = { namespace: 'howdah-system', lease: 'howdah', visualizerPort: 8081 };
