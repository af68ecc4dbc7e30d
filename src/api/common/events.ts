export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** Notices with the same one make one Event, however often they are posted. */
  occasion?: string;
}
