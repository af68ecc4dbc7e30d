# Valkey and Sentinel with Howdah's settings, and nothing else. Each server has a Service, whose address it announces.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: server}
spec:
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: server}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: server}}
    spec:
      securityContext: {fsGroup: 999}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: server}}}
      containers:
        - name: redis
          image: IMAGE
          volumeMounts: [{name: data, mountPath: /data}]
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          readinessProbe:
            exec: {command: [bash, -c, "valkey-cli -a x --no-auth-warning role | grep -qxE 'master|connected'"]}
            periodSeconds: 2
          args:
            - bash
            - -c
            - |
              all=(ADDRESSES)
              own=${all[${HOSTNAME##*-}]}
              master=$(timeout 2 valkey-cli -h sentinel -p 26379 sentinel get-master-addr-by-name plain | head -n 1)
              [[ ${master:=${all[0]}} == "$own" ]] || follow=(--replicaof "$master" 6379)
              exec /usr/local/libexec/redis-server --dir /data --appendonly yes --save '' --requirepass x --masterauth x \
                --min-replicas-to-write 1 --min-replicas-max-lag 4 --repl-diskless-sync-delay 1 \
                --replica-announce-ip "$own" "${follow[@]}"
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sentinel}
spec:
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: sentinel}}
  template:
    metadata: {labels: {app: sentinel}}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: sentinel}}}
      containers:
        - name: redis
          image: IMAGE
          resources: {requests: {cpu: 20m, memory: 64Mi}}
          readinessProbe: {tcpSocket: {port: 26379}, periodSeconds: 1}
          args:
            - bash
            - -c
            - |
              all=(ADDRESSES)
              until timeout 2 valkey-cli -h "${all[0]}" ping; do sleep 0.5; done
              printf 'sentinel %s\n' "monitor plain ${all[0]} 6379 2" 'auth-pass plain x' \
                'down-after-milliseconds plain 5000' 'failover-timeout plain 5000' 'parallel-syncs plain 16' >/tmp/conf
              exec /usr/local/libexec/redis-server /tmp/conf --sentinel --protected-mode no
