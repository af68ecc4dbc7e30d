# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisfailovers.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: RedisFailover
    plural: redisfailovers
    singular: redisfailover
    shortNames:
      - rf
    categories:
      - howdah
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: State
          type: string
          jsonPath: .status.state
        - name: Ready
          type: string
          jsonPath: .status.readyInstances
        - name: Sentinels
          type: string
          jsonPath: .status.readySentinels
        - name: Master
          type: string
          jsonPath: .status.primary
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Step
          jsonPath: .status.step
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A group of Redis servers with their Sentinels. Its name starts with a letter, has no dots, and has at most 40 characters.
          required:
            - spec
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: has(self.storage) || !has(oldSelf.storage)
                  fieldPath: .storage
                  message: "storage cannot be taken away again: make a new group"
                - rule: "!has(self.source) || !has(self.source.follow) || !has(self.source.follow.caSecret) || self.tls.enabled"
                  fieldPath: .source
                  message: following over TLS needs tls.enabled
              properties:
                image:
                  description: "An image built from `images/redis`. Default: the operator's, pinned in `status.image`."
                  type: string
                  maxLength: 512
                  pattern: ^\S+$
                instances:
                  default: 2
                  description: How many servers.
                  type: integer
                  minimum: 1
                  maximum: 16
                storage:
                  description: Each server's volume. Without it, keys are kept in memory alone.
                  type: object
                  required:
                    - size
                  x-kubernetes-validations:
                    - rule: "!has(self.growTo) || !quantity(string(self.growTo)).isLessThan(quantity(string(self.size)))"
                      fieldPath: .growTo
                      message: growTo may not be less than size
                  properties:
                    size:
                      description: The size of each volume, 256Mi or more. It holds all that the server writes.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      maximum: 9007199254740991
                      pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
                    className:
                      description: "The storage class. Default: Kubernetes's default class."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    growTo:
                      description: A volume that is 70% full grows by half, up to this. `size` is then a floor.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      maximum: 9007199254740991
                      pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
                resources:
                  description: "The `redis` container's. `maxmemory` defaults to 70% of the memory limit. Default: requests of 100m and 128Mi."
                  type: object
                  properties:
                    requests:
                      description: As in a container.
                      type: object
                      maxProperties: 16
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        minItems: 1
                        maxItems: 0
                        minProperties: 1
                        maxProperties: 0
                        maxLength: 32
                        pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                        minimum: 0
                        not:
                          enum:
                            - true
                            - false
                    limits:
                      description: As in a container.
                      type: object
                      maxProperties: 16
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        minItems: 1
                        maxItems: 0
                        minProperties: 1
                        maxProperties: 0
                        maxLength: 32
                        pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                        minimum: 0
                        not:
                          enum:
                            - true
                            - false
                podTemplate:
                  description: A pod template, merged by name over the generated one. The container is `redis`.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                inheritedMetadata:
                  description: Put on every child object. The cluster's own labels and annotations are never copied.
                  default: {}
                  type: object
                  properties:
                    labels:
                      default: {}
                      description: Labels.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                    annotations:
                      default: {}
                      description: Annotations. Kubernetes allows an object 256 KiB of them, Howdah's own included.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                        - rule: '["acquireTime","config","failsafe","history","initialize","leader","member","optime","quorum","renewTime","retain_slots","scheduled_at","slots","status","sync_standby","transitions","ttl"].all(key, !(key in self))'
                          message: "these keys belong to Patroni: acquireTime, config, failsafe, history, initialize, leader, member, optime, quorum, renewTime, retain_slots, scheduled_at, slots, status, sync_standby, transitions, ttl"
                      additionalProperties:
                        type: string
                        maxLength: 16384
                serviceAccount:
                  description: The pods' ServiceAccount, which is named `CLUSTER.redis`.
                  default: {}
                  type: object
                  properties:
                    annotations:
                      default: {}
                      description: Annotations, for a cloud identity for example.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                        - rule: '["acquireTime","config","failsafe","history","initialize","leader","member","optime","quorum","renewTime","retain_slots","scheduled_at","slots","status","sync_standby","transitions","ttl"].all(key, !(key in self))'
                          message: "these keys belong to Patroni: acquireTime, config, failsafe, history, initialize, leader, member, optime, quorum, renewTime, retain_slots, scheduled_at, slots, status, sync_standby, transitions, ttl"
                      additionalProperties:
                        type: string
                        maxLength: 16384
                antiAffinity:
                  description: How instances are spread.
                  default: {}
                  type: object
                  properties:
                    policy:
                      default: preferred
                      description: Whether instances should, or must, be in different domains.
                      type: string
                      enum:
                        - preferred
                        - required
                        - none
                    topologyKey:
                      default: kubernetes.io/hostname
                      description: The node label that tells domains apart.
                      type: string
                      minLength: 1
                      maxLength: 317
                sentinels:
                  description: They decide on a failover.
                  default: {}
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.quorum) || self.quorum <= self.instances"
                      fieldPath: .quorum
                      message: a quorum of more than sentinels.instances can never be met
                  properties:
                    instances:
                      default: 3
                      description: How many. A failover needs more than half of them.
                      type: integer
                      minimum: 1
                      maximum: 7
                    quorum:
                      description: "How many must find the master down. Default: more than half."
                      type: integer
                      minimum: 1
                      maximum: 7
                    downAfter:
                      default: 5s
                      description: For how long the master must be silent.
                      type: string
                      maxLength: 4
                      x-kubernetes-validations:
                        - rule: self.matches('^[1-9][0-9]{0,2}[sm]$')
                          message: must be seconds or minutes, such as 5s
                    resources:
                      description: "Default: requests of 20m and 64Mi."
                      type: object
                      properties:
                        requests:
                          description: As in a container.
                          type: object
                          maxProperties: 16
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            maxItems: 0
                            minProperties: 1
                            maxProperties: 0
                            maxLength: 32
                            pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                            minimum: 0
                            not:
                              enum:
                                - true
                                - false
                        limits:
                          description: As in a container.
                          type: object
                          maxProperties: 16
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            maxItems: 0
                            minProperties: 1
                            maxProperties: 0
                            maxLength: 32
                            pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                            minimum: 0
                            not:
                              enum:
                                - true
                                - false
                    podTemplate:
                      description: As the servers' `podTemplate`, which Sentinels do not get.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                config:
                  default: {}
                  description: The server's settings, but for those that Howdah manages.
                  type: object
                  maxProperties: 128
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    minItems: 1
                    maxItems: 0
                    minProperties: 1
                    maxProperties: 0
                    maxLength: 1024
                users:
                  default: []
                  description: With none, there is the user `app`. Removing an entry removes its user and its Secret.
                  maxItems: 64
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "!has(self.passwordSecret) || !has(self.rotateEvery)"
                        message: Howdah does not rotate a password that is yours
                    properties:
                      name:
                        type: string
                        maxLength: 40
                        pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                        x-kubernetes-validations:
                          - rule: "!self.startsWith('howdah')"
                            message: names that begin with howdah are Howdah's own
                        description: "`default` is the one that clients log in as when they give only a password."
                      rules:
                        default: ~* &* +@all -@admin
                        description: As for `ACL SETUSER`, but with no password.
                        type: string
                        maxLength: 4096
                      rotateEvery:
                        description: Its generated password is replaced this often, as in `90d`.
                        type: string
                        maxLength: 24
                        pattern: ^([0-9]{1,6}[smhd]){1,4}$
                        x-kubernetes-validations:
                          - rule: "!self.matches('^0*[0-9]s$|^0+[mhd]$')"
                            message: must be 10s or more
                      passwordSecret:
                        description: Your own Secret, with the key `password`.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      secret:
                        description: Shapes the Secret that Howdah publishes.
                        type: object
                        properties:
                          name:
                            description: "Default: `CLUSTER-user-NAME`."
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          namespaces:
                            description: Each gets a copy, if its annotation `howdah.dev/accept-secrets-from` names this namespace.
                            maxItems: 32
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          keys:
                            description: "Other names for its keys, as in `{uri: DATABASE_URL}`."
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              type: string
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                tls:
                  description: Off by default. The certificate comes from the group's own CA, unless one is named.
                  default: {}
                  type: object
                  x-kubernetes-validations:
                    - rule: "(has(self.secretName) ? 1 : 0) + (has(self.issuerRef) ? 1 : 0) <= 1"
                      message: give secretName or issuerRef, not both
                    - rule: "!(has(self.secretName) || has(self.issuerRef) || (has(self.dnsNames) && size(self.dnsNames) > 0)) || self.enabled"
                      fieldPath: .enabled
                      message: "a certificate needs enabled: true"
                  properties:
                    enabled:
                      default: false
                      description: Whether servers and Sentinels speak TLS, and nothing else.
                      type: boolean
                    secretName:
                      description: Your own Secret, with `tls.crt`, `tls.key` and, unless its CA is a public one, `ca.crt`.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    issuerRef:
                      description: In place of it, the cert-manager issuer that Howdah asks.
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          description: Its name.
                        kind:
                          default: Issuer
                          description: "`Issuer`, `ClusterIssuer` or an external kind."
                          type: string
                          minLength: 1
                          maxLength: 63
                        group:
                          default: cert-manager.io
                          description: The kind's API group.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    dnsNames:
                      default: []
                      description: Names besides the Services'. Your own certificate is refused if it lacks one.
                      maxItems: 32
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        x-kubernetes-validations:
                          - rule: self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                            message: must be a DNS name in lower case
                expose:
                  description: For clients from outside Kubernetes, which find the master through a Sentinel.
                  type: object
                  required:
                    - type
                  properties:
                    type:
                      type: string
                      enum:
                        - NodePort
                      description: Each server and Sentinel gets a node port, and announces it.
                    serverPorts:
                      default: []
                      description: Fixed ports, for the servers in order. Kubernetes chooses any that are left out.
                      maxItems: 16
                      type: array
                      items:
                        type: integer
                        minimum: 1
                        maximum: 65535
                    sentinelPorts:
                      default: []
                      description: The same, for the Sentinels.
                      maxItems: 7
                      type: array
                      items:
                        type: integer
                        minimum: 1
                        maximum: 65535
                monitoring:
                  description: Metrics of each server. Without this block there are none.
                  type: object
                  properties:
                    enabled:
                      default: true
                      description: Whether instances serve metrics.
                      type: boolean
                    labels:
                      default: {}
                      description: Put on the metrics Service and the ServiceMonitor, for Prometheus to select.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                    relabelings:
                      default: []
                      description: The ServiceMonitor's, after Howdah's own.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    metricRelabelings:
                      default: []
                      description: The ServiceMonitor's.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                backup:
                  description: Repositories and schedules.
                  default: {}
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.schedules) || self.schedules.all(s, !has(s.repository) || self.repositories.exists(r, r.name == s.repository))"
                      fieldPath: .schedules
                      message: a schedule may only name one of repositories
                  properties:
                    repositories:
                      default: []
                      description: Where backups may go. `path` defaults to `NAMESPACE/NAME.redis`.
                      maxItems: 4
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                        x-kubernetes-validations:
                          - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) == 1"
                            message: give one of s3, azure, gcs and volume
                        properties:
                          name:
                            type: string
                            maxLength: 22
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            description: What backups and schedules call it.
                          s3:
                            description: In Amazon S3, or a server like it.
                            type: object
                            required:
                              - endpoint
                              - bucket
                            x-kubernetes-validations:
                              - rule: "(has(self.credentialsSecret) ? 1 : 0) + (has(self.auth) ? 1 : 0) == 1"
                                message: give either credentialsSecret or auth
                            properties:
                              endpoint:
                                type: string
                                maxLength: 270
                                x-kubernetes-validations:
                                  - rule: self.matches('^https://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?/?$')
                                    message: must be https://NAME or https://NAME:PORT, since pgBackRest only speaks TLS
                                description: As in `https://s3.eu-west-1.amazonaws.com`. Its certificate must name it.
                              bucket:
                                type: string
                                maxLength: 255
                                x-kubernetes-validations:
                                  - rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')
                                    message: must be a bucket's name
                                description: It must exist.
                              path:
                                description: "The folder in the bucket, which one cluster alone writes to. Default: the cluster's `NAMESPACE/NAME`."
                                type: string
                                maxLength: 200
                                x-kubernetes-validations:
                                  - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                    message: must be a path such as team/shop, of letters, digits and - _ . = + @
                              region:
                                default: us-east-1
                                description: The bucket's region.
                                type: string
                                maxLength: 64
                                x-kubernetes-validations:
                                  - rule: self.matches('^[-A-Za-z0-9_]+$')
                                    message: must be a region such as us-east-1
                              uriStyle:
                                description: "Where requests name the bucket. Default: `host` for Amazon, and `path` for others."
                                type: string
                                enum:
                                  - path
                                  - host
                              credentialsSecret:
                                description: Has `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY`, and perhaps `AWS_SESSION_TOKEN`.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              auth:
                                description: In place of `credentialsSecret`.
                                type: string
                                enum:
                                  - webIdentity
                                  - instanceProfile
                              caSecret:
                                description: Has `ca.crt`, for a server whose CA is not a public one.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          azure:
                            description: In Azure Blob Storage.
                            type: object
                            required:
                              - account
                              - container
                              - credentialsSecret
                            properties:
                              account:
                                type: string
                                pattern: ^[a-z0-9]{3,24}$
                                description: The storage account.
                              container:
                                type: string
                                pattern: ^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$
                                description: It must exist.
                              path:
                                description: As for `s3`.
                                type: string
                                maxLength: 200
                                x-kubernetes-validations:
                                  - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                    message: must be a path such as team/shop, of letters, digits and - _ . = + @
                              endpointSuffix:
                                default: core.windows.net
                                description: The server is `ACCOUNT.blob.` and this, which may end in a port.
                                type: string
                                maxLength: 200
                                pattern: ^[a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?$
                              credentialsSecret:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                description: Has `AZURE_STORAGE_KEY` or `AZURE_STORAGE_SAS_TOKEN`.
                              caSecret:
                                description: Has `ca.crt`, for a server whose CA is not a public one.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          gcs:
                            description: In Google Cloud Storage.
                            type: object
                            required:
                              - bucket
                            x-kubernetes-validations:
                              - rule: "(has(self.credentialsSecret) ? 1 : 0) + (has(self.auth) ? 1 : 0) == 1"
                                message: give either credentialsSecret or auth
                            properties:
                              bucket:
                                type: string
                                maxLength: 222
                                pattern: ^[a-z0-9][-a-z0-9_.]*$
                                description: It must exist.
                              path:
                                description: As for `s3`.
                                type: string
                                maxLength: 200
                                x-kubernetes-validations:
                                  - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                    message: must be a path such as team/shop, of letters, digits and - _ . = + @
                              credentialsSecret:
                                description: Has `key.json`, a service account's key.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              auth:
                                description: In place of `credentialsSecret`.
                                type: string
                                enum:
                                  - workloadIdentity
                          volume:
                            description: On a volume. Not for a cluster on hosts.
                            type: object
                            required:
                              - claimName
                            properties:
                              claimName:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                description: Your own claim, which every instance must be able to mount at once.
                              path:
                                description: As for `s3`.
                                type: string
                                maxLength: 200
                                x-kubernetes-validations:
                                  - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                    message: must be a path such as team/shop, of letters, digits and - _ . = + @
                          encryptionSecret:
                            description: Has `passphrase`. It cannot be changed for a path that is in use.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    useDefaultRepository:
                      description: With `false`, it does not get the operator's default repository while it has none of its own.
                      type: boolean
                    schedules:
                      default: []
                      description: Backups and drills that run by the clock.
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                          - cron
                        properties:
                          name:
                            type: string
                            maxLength: 22
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            description: What it makes is named `CLUSTER.NAME.TIME`.
                          cron:
                            type: string
                            maxLength: 100
                            x-kubernetes-validations:
                              - rule: self.matches('^(@(hourly|daily|weekly|monthly|yearly)| *([*]|([0-5]?[0-9])(-([0-5]?[0-9]))?)(/[1-9][0-9]?)?(,([*]|([0-5]?[0-9])(-([0-5]?[0-9]))?)(/[1-9][0-9]?)?)* +([*]|([01]?[0-9]|2[0-3])(-([01]?[0-9]|2[0-3]))?)(/[1-9][0-9]?)?(,([*]|([01]?[0-9]|2[0-3])(-([01]?[0-9]|2[0-3]))?)(/[1-9][0-9]?)?)* +([*]|(0?[1-9]|[12][0-9]|3[01])(-(0?[1-9]|[12][0-9]|3[01]))?)(/[1-9][0-9]?)?(,([*]|(0?[1-9]|[12][0-9]|3[01])(-(0?[1-9]|[12][0-9]|3[01]))?)(/[1-9][0-9]?)?)* +([*]|(0?[1-9]|1[0-2]|[A-Za-z]{3})(-(0?[1-9]|1[0-2]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?(,([*]|(0?[1-9]|1[0-2]|[A-Za-z]{3})(-(0?[1-9]|1[0-2]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?)* +([*]|([0-7]|[A-Za-z]{3})(-([0-7]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?(,([*]|([0-7]|[A-Za-z]{3})(-([0-7]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?)* *)$')
                                message: must be a cron line of five fields (minute 0-59, hour 0-23, day 1-31, month 1-12, weekday 0-7) such as "0 1 * * *"
                            description: Five fields, as in `"0 1 * * *"`, or one of `@hourly`, `@daily` and the like.
                          timeZone:
                            default: UTC
                            description: The zone whose clock it follows.
                            type: string
                            minLength: 1
                            maxLength: 64
                            x-kubernetes-validations:
                              - rule: timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                                message: must be a time zone such as UTC or Europe/Berlin
                              - rule: "!self.matches('^(Local$|Factory$|posix|right/|localtime$)') && (!self.contains(':') || self.matches('^[-+]([01][0-9]|2[0-3]):[0-5][0-9]$'))"
                                message: must be a time zone such as UTC or Europe/Berlin
                          repository:
                            description: "Default: the first."
                            type: string
                            maxLength: 22
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                          suspend:
                            default: false
                            description: Runs that fall meanwhile are skipped.
                            type: boolean
                          type:
                            default: full
                            description: What to run.
                            type: string
                            enum:
                              - full
                              - drill
                          keep:
                            description: "How many of its backups stay stored. Default: all, of which 10 are listed."
                            type: integer
                            minimum: 1
                            maximum: 100
                          keepAfterDeletion:
                            default: true
                            description: Whether its backups stay stored when the group is deleted.
                            type: boolean
                source:
                  description: Where a new group's keys come from. It does nothing to a group that has data.
                  type: object
                  x-kubernetes-validations:
                    - rule: "(has(self.restore) ? 1 : 0) + (has(self.follow) ? 1 : 0) == 1"
                      message: give either restore or follow
                  properties:
                    restore:
                      description: Starts with the keys of a backup.
                      type: object
                      x-kubernetes-validations:
                        - rule: "!has(self.backupRef) || (!has(self.repository) && self.backup == 'latest')"
                          message: backupRef takes the place of repository and backup
                      properties:
                        repository:
                          description: "It is only read. For one of the group's own, give only its `name`. Default: the group's first."
                          type: object
                          x-kubernetes-validations:
                            - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) <= 1"
                              message: give one of s3, azure, gcs and volume
                            - rule: "(has(self.name) ? 1 : 0) + (has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) >= 1"
                              message: give s3, azure, gcs or volume, or the name of one of the cluster's own
                          properties:
                            name:
                              type: string
                              maxLength: 22
                              pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                              description: What backups and schedules call it.
                            s3:
                              description: In Amazon S3, or a server like it.
                              type: object
                              required:
                                - endpoint
                                - bucket
                              x-kubernetes-validations:
                                - rule: "(has(self.credentialsSecret) ? 1 : 0) + (has(self.auth) ? 1 : 0) == 1"
                                  message: give either credentialsSecret or auth
                              properties:
                                endpoint:
                                  type: string
                                  maxLength: 270
                                  x-kubernetes-validations:
                                    - rule: self.matches('^https://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?/?$')
                                      message: must be https://NAME or https://NAME:PORT, since pgBackRest only speaks TLS
                                  description: As in `https://s3.eu-west-1.amazonaws.com`. Its certificate must name it.
                                bucket:
                                  type: string
                                  maxLength: 255
                                  x-kubernetes-validations:
                                    - rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')
                                      message: must be a bucket's name
                                  description: It must exist.
                                path:
                                  description: "The folder in the bucket, which one cluster alone writes to. Default: the cluster's `NAMESPACE/NAME`."
                                  type: string
                                  maxLength: 200
                                  x-kubernetes-validations:
                                    - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                      message: must be a path such as team/shop, of letters, digits and - _ . = + @
                                region:
                                  default: us-east-1
                                  description: The bucket's region.
                                  type: string
                                  maxLength: 64
                                  x-kubernetes-validations:
                                    - rule: self.matches('^[-A-Za-z0-9_]+$')
                                      message: must be a region such as us-east-1
                                uriStyle:
                                  description: "Where requests name the bucket. Default: `host` for Amazon, and `path` for others."
                                  type: string
                                  enum:
                                    - path
                                    - host
                                credentialsSecret:
                                  description: Has `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY`, and perhaps `AWS_SESSION_TOKEN`.
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                auth:
                                  description: In place of `credentialsSecret`.
                                  type: string
                                  enum:
                                    - webIdentity
                                    - instanceProfile
                                caSecret:
                                  description: Has `ca.crt`, for a server whose CA is not a public one.
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            azure:
                              description: In Azure Blob Storage.
                              type: object
                              required:
                                - account
                                - container
                                - credentialsSecret
                              properties:
                                account:
                                  type: string
                                  pattern: ^[a-z0-9]{3,24}$
                                  description: The storage account.
                                container:
                                  type: string
                                  pattern: ^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$
                                  description: It must exist.
                                path:
                                  description: As for `s3`.
                                  type: string
                                  maxLength: 200
                                  x-kubernetes-validations:
                                    - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                      message: must be a path such as team/shop, of letters, digits and - _ . = + @
                                endpointSuffix:
                                  default: core.windows.net
                                  description: The server is `ACCOUNT.blob.` and this, which may end in a port.
                                  type: string
                                  maxLength: 200
                                  pattern: ^[a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?$
                                credentialsSecret:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                  description: Has `AZURE_STORAGE_KEY` or `AZURE_STORAGE_SAS_TOKEN`.
                                caSecret:
                                  description: Has `ca.crt`, for a server whose CA is not a public one.
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            gcs:
                              description: In Google Cloud Storage.
                              type: object
                              required:
                                - bucket
                              x-kubernetes-validations:
                                - rule: "(has(self.credentialsSecret) ? 1 : 0) + (has(self.auth) ? 1 : 0) == 1"
                                  message: give either credentialsSecret or auth
                              properties:
                                bucket:
                                  type: string
                                  maxLength: 222
                                  pattern: ^[a-z0-9][-a-z0-9_.]*$
                                  description: It must exist.
                                path:
                                  description: As for `s3`.
                                  type: string
                                  maxLength: 200
                                  x-kubernetes-validations:
                                    - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                      message: must be a path such as team/shop, of letters, digits and - _ . = + @
                                credentialsSecret:
                                  description: Has `key.json`, a service account's key.
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                auth:
                                  description: In place of `credentialsSecret`.
                                  type: string
                                  enum:
                                    - workloadIdentity
                            volume:
                              description: On a volume. Not for a cluster on hosts.
                              type: object
                              required:
                                - claimName
                              properties:
                                claimName:
                                  type: string
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                  description: Your own claim, which every instance must be able to mount at once.
                                path:
                                  description: As for `s3`.
                                  type: string
                                  maxLength: 200
                                  x-kubernetes-validations:
                                    - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                      message: must be a path such as team/shop, of letters, digits and - _ . = + @
                            encryptionSecret:
                              description: Has `passphrase`. It cannot be changed for a path that is in use.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        backup:
                          default: latest
                          description: "`latest`, `oldest`, or an ID."
                          type: string
                          maxLength: 64
                          x-kubernetes-validations:
                            - rule: self.matches('^(latest|oldest|[0-9a-f]{8,64})$')
                              message: must be latest, oldest, or a backup's ID such as 4f2a9c1e
                        backupRef:
                          description: A RedisBackup of this namespace, in place of `repository` and `backup`.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    follow:
                      description: Follows another Redis as its replica, until a Cutover.
                      type: object
                      required:
                        - host
                      properties:
                        host:
                          type: string
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9_:][-A-Za-z0-9_.:]*$')
                              message: must be a host name or an address
                          description: A master that lets replicas connect.
                        port:
                          default: 6379
                          description: Its port.
                          type: integer
                          minimum: 1
                          maximum: 65535
                        credentialsSecret:
                          description: Has `password`, and perhaps `username`.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        caSecret:
                          description: Has `ca.crt`, for a master that speaks TLS. It needs `tls.enabled`.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                maintenanceWindows:
                  default: []
                  description: Restarts and switchovers that an edit needs wait for one of these. With none, they never wait.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    required:
                      - start
                      - end
                    x-kubernetes-validations:
                      - rule: self.start != self.end
                        message: 'start and end are the same: a whole day is "00:00" to "24:00"'
                    properties:
                      days:
                        description: "The days on which it opens. Default: every day."
                        minItems: 1
                        maxItems: 7
                        type: array
                        items:
                          type: string
                          enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                      start:
                        description: When it opens, as `"01:00"`.
                        type: string
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            message: must be a time of day such as "01:30", in quotes
                      end:
                        description: When it closes. Before `start` means on the next day.
                        type: string
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            message: must be a time of day such as "01:30", in quotes
                      timeZone:
                        default: UTC
                        description: The zone whose clock it follows.
                        type: string
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                            message: must be a time zone such as UTC or Europe/Berlin
                          - rule: "!self.matches('^(Local$|Factory$|posix|right/|localtime$)') && (!self.contains(':') || self.matches('^[-+]([01][0-9]|2[0-3]):[0-5][0-9]$'))"
                            message: must be a time zone such as UTC or Europe/Berlin
                deletionPolicy:
                  description: What deleting the group deletes.
                  default: {}
                  type: object
                  properties:
                    volumes:
                      default: Retain
                      description: Whether volumes, and the Secrets that go with them, outlive the cluster.
                      type: string
                      enum:
                        - Retain
                        - Delete
            status:
              type: object
              properties:
                state:
                  description: "The machine's top state: Creating, Restoring, Running, Updating, Rebuilding, Paused, Failed, Deleting."
                  type: string
                step:
                  description: What it is doing or waiting for, in one line.
                  type: string
                observedGeneration:
                  description: The generation that this status speaks of.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                pause:
                  description: "While it is paused: `reconcile`, `maintenance` or `hibernate`."
                  type: string
                primary:
                  description: The instance that takes writes.
                  type: string
                readyInstances:
                  description: Ready instances out of all, as in `2/3`.
                  type: string
                instances:
                  description: Every instance.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - role
                      - ready
                    properties:
                      name:
                        type: string
                        description: The instance's name.
                      pod:
                        description: Its pod's name.
                        type: string
                      host:
                        description: Or its host's address.
                        type: string
                      role:
                        type: string
                        enum:
                          - primary
                          - replica
                          - unknown
                        description: "`unknown` while the database is not running there."
                      ready:
                        type: boolean
                        description: Whether it serves as the primary, or follows it.
                      lagBytes:
                        description: What it has yet to receive from the primary. Refreshed every 30 s.
                        type: number
                image:
                  description: The image that is used while `spec.image` is not set.
                  type: string
                defaults:
                  description: Those of the operator's `defaults` that are in force here.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                dataID:
                  description: Changes whenever the data is replaced.
                  type: string
                firstReadyAt:
                  description: When creation ended.
                  type: string
                deadline:
                  description: The wait of the present step, if that has a time limit.
                  type: object
                  required:
                    - name
                    - since
                  properties:
                    name:
                      type: string
                      description: What it waits for.
                    since:
                      type: string
                      description: When the wait began.
                progress:
                  description: While anything is under way. With no progress for 5 minutes, it is `Stalled`.
                  type: object
                  required:
                    - at
                    - seen
                  properties:
                    at:
                      type: string
                      description: When it last came to something new.
                    seen:
                      type: array
                      description: Hashes of its latest steps, by which going round in a circle is told from progress.
                      items:
                        type: string
                certificate:
                  description: That of `tls.secretName` or `tls.issuerRef`.
                  type: object
                  properties:
                    version:
                      description: The spec that this speaks of.
                      type: string
                    problem:
                      description: Why it is not served, or was not renewed.
                      type: object
                      required:
                        - cause
                        - message
                      properties:
                        cause:
                          type: string
                          description: In one word.
                        message:
                          type: string
                          description: In a sentence.
                schedules:
                  description: When each schedule runs.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - key
                    properties:
                      name:
                        type: string
                        description: The schedule's name.
                      key:
                        type: string
                        description: A hash of its line and zone.
                      lastRunAt:
                        description: The last time that it was due, and was started.
                        type: string
                      nextRunAt:
                        description: The next. Unset while it is suspended.
                        type: string
                secretCopies:
                  description: The copies of published Secrets in other namespaces.
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                      - name
                    properties:
                      namespace:
                        type: string
                        description: Where it is.
                      name:
                        type: string
                        description: The Secret's name.
                      version:
                        description: That of the original, when it was last copied.
                        type: string
                      problem:
                        description: Why it is not there, or is not current.
                        type: string
                updatedAt:
                  description: When this status was written.
                  type: string
                conditions:
                  description: Conditions, as tools expect them.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: Available, Ready, Reconciling, Stalled, Redundant, Archiving or PendingMaintenance.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, in a sentence.
                      observedGeneration:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: The generation that it speaks of.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                readySentinels:
                  description: Ready Sentinels out of all, as in `2/3`.
                  type: string
                users:
                  description: The users that Howdah manages.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: Its name.
                      secret:
                        description: The Secret that logs in as it.
                        type: string
                      problem:
                        description: Why it is not as the spec defines it.
                        type: string
                configProblem:
                  description: Why `config` is refused. The last that was accepted stays in force.
                  type: string
                exposed:
                  description: With `expose`, where clients from outside reach each member.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - host
                      - port
                    properties:
                      name:
                        type: string
                        description: The server's or the Sentinel's name.
                      host:
                        type: string
                        description: Its node's address.
                      port:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: Its node port.
                monitoring:
                  description: While monitoring is on.
                  type: object
                  properties:
                    version:
                      description: The spec that this speaks of.
                      type: string
                    problem:
                      description: Why metrics are not read, or not scraped.
                      type: string
                    serviceMonitor:
                      description: Its name. Unset where Kubernetes does not have that kind.
                      type: string
                source:
                  description: Where the keys came from, by `source` or a restore in place.
                  type: object
                  required:
                    - phase
                  properties:
                    phase:
                      type: string
                      enum:
                        - Copying
                        - Ended
                      description: While it is `Copying`, the group takes no writes.
                    operation:
                      description: The UID of the Restore or the Cutover that ended it.
                      type: string
                    message:
                      description: How it ended.
                      type: string
                lastBackupAt:
                  description: When the last backup that succeeded ended.
                  type: string
                lastDrill:
                  description: The result of the last drill.
                  type: object
                  required:
                    - phase
                    - finishedAt
                    - message
                  properties:
                    phase:
                      type: string
                      description: "`Succeeded` or `Failed`."
                    finishedAt:
                      type: string
                      description: When it ended.
                    message:
                      type: string
                      description: What it found.
                purged:
                  description: "While it is being deleted: the repositories that have been dealt with."
                  type: array
                  items:
                    type: string
                appliedGeneration:
                  description: The generation whose settings and users were last taken up.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 40
              message: "metadata.name is too long: it may have 40 characters, which leaves room for the names of its children"
            - rule: self.metadata.name.matches('^[a-z][-a-z0-9]*$')
              message: metadata.name must start with a letter and have no dots, as the name of a Service must
