/** What to do about a wait that has stalled, where its cause does not say. */
const REMEDIES: Record<string, string> = {
  Unschedulable: 'Add a node that fits it, or change resources, podTemplate or antiAffinity',
  ImageNotPulled: "Correct the image's name, or give the pod an imagePullSecret",
  ContainerFails: 'Revert the edit that caused it, or rebuild the instance',
  StartFails: 'Revert the edit that caused it, or rebuild the instance',
  PodRefused: 'Raise the quota or limit that refuses it, or change resources or podTemplate',
  VolumeFails: 'Mend the storage, or rebuild the instance if it is a replica',
  ResizeFails: 'Mend the storage, or go back to the size that the volume has',
  CommandFails: "Mend that. The operator's log has each attempt",
};

export const remedyFor = (cause?: string): string =>
  REMEDIES[cause ?? ''] ?? 'Mend that, or revert the last edit. Howdah then goes on by itself';
