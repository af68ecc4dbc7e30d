export const STATES = [
  'Creating',
  'Restoring',
  'Running',
  'Updating',
  'Rebuilding',
  'Paused',
  'Failed',
  'Deleting',
] as const;

export type State = (typeof STATES)[number];
