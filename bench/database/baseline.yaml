# Patroni with short timers and no operator. It trusts every client, so it is for the local cluster only.
# baseline.ts fills in the capitals, and adds Patroni's configuration.
apiVersion: v1
kind: ServiceAccount
metadata: {name: pg}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: pg}
rules: [{apiGroups: [""], resources: [configmaps, pods], verbs: [get, list, watch, create, patch, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: pg}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pg}
subjects: [{kind: ServiceAccount, name: pg}]
---
apiVersion: v1
kind: Secret
metadata: {name: pgconf}
stringData: FILES
---
apiVersion: v1
kind: Service
metadata: {name: pg-rw}
spec: {selector: {app: pg, role: primary}, ports: [{port: 5432}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: pg}
spec:
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: pg}}
  template:
    metadata: {labels: {app: pg, cluster-name: pg}}
    spec:
      serviceAccountName: pg
      securityContext:
        runAsNonRoot: true
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pg
          image: IMAGE
          command: [tini, --, patroni, /conf/patroni.yml]
          resources: {limits: {memory: 512Mi}}
          readinessProbe: {httpGet: {path: /readiness, port: 8008}, periodSeconds: 1}
          env:
            - {name: PGHOST, value: /tmp}
            - {name: PATRONI_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: PATRONI_KUBERNETES_POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: PATRONI_POSTGRESQL_CONNECT_ADDRESS, value: "$(PATRONI_KUBERNETES_POD_IP):5432"}
            - {name: PATRONI_RESTAPI_CONNECT_ADDRESS, value: "$(PATRONI_KUBERNETES_POD_IP):8008"}
          volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /conf}]
      volumes: [{name: conf, secret: {secretName: pgconf, defaultMode: 288}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: local, resources: {requests: {storage: 1Gi}}}
