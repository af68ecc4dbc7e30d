import { GROUP } from '../../src/api/common/names.ts';
import { type CustomKind, openAPISchemaOf, type Schema } from '../../src/api/operator/custom-kinds.ts';

export function crdOf(custom: CustomKind): Schema {
  const { kind, plural, shortName } = custom;
  const columns = Object.entries(custom.columns).map(([name, jsonPath]) => ({
    name,
    type: jsonPath.endsWith('At') ? 'date' : 'string',
    jsonPath,
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${GROUP}`,
      // Deleting a CRD deletes every cluster, so no tool that removes the operator may take it along.
      annotations: { 'helm.sh/resource-policy': 'keep', 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' },
    },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: [shortName], categories: ['howdah'] },
      versions: [
        {
          name: 'v1alpha1',
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            ...columns,
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
            { ...custom.wideColumn, type: 'string', priority: 1 },
          ],
          schema: { openAPIV3Schema: openAPISchemaOf(custom) },
        },
      ],
    },
  };
}
