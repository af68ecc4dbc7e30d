export interface KubeEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** Those with the same one make one Event, however often they are posted. */
  occasion?: string;
}
