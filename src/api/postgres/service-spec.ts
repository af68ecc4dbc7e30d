import { z } from 'zod';
import { annotationMap, cel, entryName, inCRD, labelMap, namedList, UNTYPED } from '../common/fields.ts';

export const SERVICE_TARGETS = ['primary', 'replicas', 'standbys', 'eachInstance'] as const;

const serviceSpec = z.record(z.string(), z.unknown()).meta(
  inCRD(
    {
      type: 'object',
      ...UNTYPED,
      properties: {
        type: { type: 'string', enum: ['ClusterIP', 'NodePort', 'LoadBalancer'] },
        ports: { type: 'array', maxItems: 8, items: { type: 'object', ...UNTYPED } },
        selector: { type: 'object', ...UNTYPED },
      },
      ...cel({ rule: '!has(self.selector)', message: 'Howdah owns the selector: use target' }),
    },
    'object',
  ),
);

const service = z
  .strictObject({
    name: entryName(22).describe('The Service is `CLUSTER-NAME`. `rw` and `ro` adjust the two that always exist.'),
    target: entryName(22)
      .or(z.literal('eachInstance'))
      .meta(inCRD({ type: 'string', maxLength: 22 }, 'string'))
      .optional()
      .describe(
        '`primary` (the default), `replicas` (as `-ro`), `standbys` (replicas that may become primary), `eachInstance` (one Service for each), a read-replica group, or a pooler.',
      ),
    metadata: z
      .strictObject({ labels: labelMap.describe('Labels.'), annotations: annotationMap.describe('Annotations.') })
      .prefault({})
      .describe('Put on the Service.'),
    spec: serviceSpec
      .optional()
      .describe("A Service's spec, less the selector. Each entry of `ports` is merged over the database's port."),
  })
  .meta(
    cel(
      { rule: "!(self.name in ['rw', 'ro']) || !has(self.target)", message: 'the targets of rw and ro are fixed' },
      {
        rule: "!has(self.target) || self.target != 'eachInstance' || size(self.name) <= 10",
        message: "with eachInstance, name may have 10 characters, which leaves room for the instance's",
      },
    ),
  );

export const serviceEntries = namedList(service, 16);
export type ServiceEntry = z.output<typeof service>;
