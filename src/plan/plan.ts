/** One thing that applying a manifest would do. */
export interface PlanStep {
  action:
    | 'create'
    | 'apply'
    | 'reload'
    | 'resize'
    | 'clone'
    | 'restart'
    | 'switchover'
    | 'failover'
    | 'rebuild'
    | 'remove'
    | 'backup'
    | 'restore'
    | 'drill'
    | 'promote'
    | 'upgrade'
    | 'stop'
    | 'start';
  instance?: string;
  description: string;
  /** What clients see, if anything. */
  clients?: string;
  waitsFor?: 'window' | 'resume';
}

export interface Plan {
  /** `namespace/name`. */
  cluster: string;
  steps: PlanStep[];
  /** Parts of the manifest that would not be applied. */
  refusals: string[];
  notes: string[];
}
