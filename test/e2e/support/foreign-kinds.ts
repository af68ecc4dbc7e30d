import { apply, kubectl } from './kube.ts';

/** A CRD that takes anything. Tests check what is stored with the models that are generated from the real one. */
export async function installKind(group, kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const name = `${plural}.${group}`;
  await apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
  await kubectl('wait', '--for=condition=Established', `crd/${name}`);
}

export const removeKind = (group, kind) =>
  kubectl('delete', 'crd', `${kind.toLowerCase()}s.${group}`, '--ignore-not-found');
