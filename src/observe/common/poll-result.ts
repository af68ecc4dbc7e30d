/** Why an instance is not as it should be, in the words of whatever fails. */
export interface Diagnosis {
  /** Kubernetes's last warning about its pod, workload or claim. */
  warning?: { reason: string; message: string };
  /** The last error in its log. */
  logged?: string;
}

/** What a command that is polled may find out. */
export interface CommonFindings {
  task?: { message: string; waitedSeconds?: number };
  diagnosis?: Diagnosis;
}

/** The last result of a command that is polled. It is not saved: a restarted operator polls again. */
export interface CommonPollResult extends CommonFindings {
  at: number;
  /** Of the command's inputs. */
  version: string;
  /** When this version was first polled. */
  since: number;
}
