import { z } from 'zod';
import { annotationMap, cel, diskSize, labelMap, objectName } from './fields.ts';
import { type MaintenanceWindow, maintenanceWindow } from './maintenance-window.ts';
import type { TLSSection } from './tls-spec.ts';

export const storage = z
  .strictObject({
    size: diskSize.describe('The size of each volume, 256Mi or more. It holds all that the server writes.'),
    className: objectName.optional().describe("The storage class. Default: Kubernetes's default class."),
    growTo: diskSize
      .optional()
      .describe('A volume that is 70% full grows by half, up to this. `size` is then a floor.'),
  })
  .meta(
    cel({
      rule: '!has(self.growTo) || !quantity(string(self.growTo)).isLessThan(quantity(string(self.size)))',
      fieldPath: '.growTo',
      message: 'growTo may not be less than size',
    }),
  );

const antiAffinity = z.strictObject({
  policy: z
    .enum(['preferred', 'required', 'none'])
    .default('preferred')
    .describe('Whether instances should, or must, be in different domains.'),
  topologyKey: z
    .string()
    .min(1)
    .max(317)
    .default('kubernetes.io/hostname')
    .describe('The node label that tells domains apart.'),
});

export type Storage = z.output<typeof storage>;

export const podFields = {
  inheritedMetadata: z
    .strictObject({
      labels: labelMap.describe('Labels.'),
      annotations: annotationMap.describe(
        "Annotations. Kubernetes allows an object 256 KiB of them, Howdah's own included.",
      ),
    })
    .prefault({})
    .describe("Put on every child object. The cluster's own labels and annotations are never copied."),
  serviceAccount: z
    .strictObject({ annotations: annotationMap.describe('Annotations, for a cloud identity for example.') })
    .prefault({})
    .describe("The pods' ServiceAccount, which is named after the cluster."),
  antiAffinity: antiAffinity.prefault({}).describe('How instances are spread.'),
};

export const maintenanceWindows = z
  .array(maintenanceWindow)
  .max(32)
  .default([])
  .describe('Restarts and switchovers that an edit needs wait for one of these. With none, they never wait.');

export const volumesPolicy = z
  .enum(['Retain', 'Delete'])
  .default('Retain')
  .describe('Whether volumes, and the Secrets that go with them, outlive the cluster.');

/** The fields that mean the same for every database. */
export interface CommonSpec extends z.output<z.ZodObject<typeof podFields>> {
  instances: number;
  tls: TLSSection;
  maintenanceWindows: MaintenanceWindow[];
  deletionPolicy: { volumes: z.output<typeof volumesPolicy> };
}
