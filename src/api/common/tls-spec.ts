import { z } from 'zod';
import { cel, countOf, objectName, patterned } from './fields.ts';

const dnsName = patterned(
  '^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$',
  253,
  'must be a DNS name in lower case',
);

export const oneIssuer = countOf(['secretName', 'issuerRef'], '<= 1', 'give secretName or issuerRef, not both');

export const tlsSection = z
  .strictObject({
    secretName: objectName
      .optional()
      .describe('Your own Secret, with `tls.crt`, `tls.key` and, unless its CA is a public one, `ca.crt`.'),
    issuerRef: z
      .strictObject({
        name: objectName.describe('Its name.'),
        kind: z.string().min(1).max(63).default('Issuer').describe('`Issuer`, `ClusterIssuer` or an external kind.'),
        group: objectName.default('cert-manager.io').describe("The kind's API group."),
      })
      .optional()
      .describe('In place of it, the cert-manager issuer that Howdah asks.'),
    dnsNames: z
      .array(dnsName)
      .max(32)
      .default([])
      .describe("Names besides the Services'. Your own certificate is refused if it lacks one."),
  })
  .meta(cel(oneIssuer));

export type TLSSection = z.output<typeof tlsSection>;
