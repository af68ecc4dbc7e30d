# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresbackups.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: PostgresBackup
    plural: postgresbackups
    singular: postgresbackup
    shortNames:
      - pgb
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
        - name: ID
          type: string
          jsonPath: .status.backup.id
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
          description: One backup of a cluster. Deleting it leaves what it stored, which retention removes.
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - cluster
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "a backup cannot be edited: make another"
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: The cluster, in the same namespace.
                type:
                  default: full
                  description: "`differential` builds on the last full backup, and `incremental` on the last of any kind."
                  type: string
                  enum:
                    - full
                    - differential
                    - incremental
                    - logical
                repository:
                  description: "One of the cluster's. Default: the first."
                  type: string
                  maxLength: 22
                  pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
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
                instance:
                  description: The instance that takes it.
                  type: string
                attempt:
                  description: Counts up when a switchover or a restart cuts it short.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                repository:
                  description: Where it is, so that `backupRef` works after the cluster has gone.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                backup:
                  description: What it stored, as a cluster lists it.
                  type: object
                  required:
                    - id
                    - type
                    - startedAt
                    - finishedAt
                    - sizeBytes
                    - storedBytes
                  properties:
                    id:
                      type: string
                      description: What `backup` takes in a restore.
                    type:
                      type: string
                      description: "`full`, `differential`, `incremental` or `logical`."
                    startedAt:
                      type: string
                      description: When it began.
                    finishedAt:
                      type: string
                      description: When it ended.
                    sizeBytes:
                      type: number
                      description: The size of the data.
                    storedBytes:
                      type: number
                      description: What it added to the repository.
                    walFrom:
                      description: The first WAL segment that it needs.
                      type: string
                    walTo:
                      description: The last.
                      type: string
                    shape:
                      description: The cluster's `version`, `instances`, `resources` and `storage` then.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
              default: {}
