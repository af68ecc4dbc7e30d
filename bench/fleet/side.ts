export const SIDES = ['released', 'current'] as const;

/** An operator, and pods as its own image would run them. */
export type Side = (typeof SIDES)[number];

export const treeOf = (side: Side): string => (side === 'released' ? `${process.env.HOWDAH_PAST_RELEASES}/last` : '.');
