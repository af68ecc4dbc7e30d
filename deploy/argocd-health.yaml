# Argo CD's health checks for Howdah's kinds:
#   kubectl patch configmap argocd-cm --namespace argocd --patch-file deploy/argocd-health.yaml
data:
  resource.customizations.health.howdah.dev_PostgresCluster: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the operator" }
    end
    local holds = {}
    for _, condition in ipairs(status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
    end
    local health = "Progressing"
    if holds.Stalled or status.state == "Failed" then
      health = "Degraded"
    elseif status.state == "Paused" then
      health = "Suspended"
    elseif holds.Ready then
      health = "Healthy"
    end
    return { status = health, message = status.step }
  resource.customizations.health.howdah.dev_PostgresOperation: &run |
    local status = obj.status or {}
    local healths = { Succeeded = "Healthy", Failed = "Degraded" }
    return { status = healths[status.phase or ""] or "Progressing", message = status.message }
  resource.customizations.health.howdah.dev_PostgresBackup: *run
