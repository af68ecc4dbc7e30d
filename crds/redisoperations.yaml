# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisoperations.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: RedisOperation
    plural: redisoperations
    singular: redisoperation
    shortNames:
      - ro
    categories:
      - howdah
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.cluster
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          jsonPath: .status.message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Something done once to a RedisFailover. Those of one group run one at a time, in order.
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - cluster
                - type
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "an operation cannot be edited: make another"
                - rule: has(self.instance) || self.type != 'Rebuild'
                  fieldPath: .instance
                  message: Rebuild needs an instance
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: The RedisFailover, in the same namespace.
                type:
                  type: string
                  enum:
                    - Switchover
                    - Restart
                    - Rebuild
                  description: What to do.
                instance:
                  description: The next master, or the server to restart or rebuild. Switchover defaults to the best, and Restart to all.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                dataID:
                  description: Refused unless it is the group's `status.dataID`.
                  type: string
                  maxLength: 128
            status:
              type: object
              properties:
                phase:
                  description: How far it has come.
                  type: string
                  enum:
                    - Pending
                    - Running
                    - Succeeded
                    - Failed
                message:
                  description: What it waits for, what it did, or why it failed.
                  type: string
                startedAt:
                  description: When it began to run.
                  type: string
                finishedAt:
                  description: When it ended.
                  type: string
                sequence:
                  description: Orders those that were made in the same second.
                  type: string
                clusterUID:
                  description: The cluster that it began on.
                  type: string
                queuedBehind:
                  description: The UID of the operation that it last waited for.
                  type: string
                from:
                  description: The primary when it began.
                  type: string
                to:
                  description: The primary that it is to end with.
                  type: string
                replaces:
                  description: The UIDs of the pods to restart, or of the volume to rebuild.
                  type: array
                  items:
                    type: string
              default: {}
