image:
  # Build the Dockerfile and push the image to a registry of your own. This has
  # no default, so that a cluster never pulls a stranger's image of the same name.
  name: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

database:
  # A Secret that holds your PostgreSQL's connection URL under `key`. Without
  # one, the chart runs a single PostgreSQL with a random password.
  existingSecret: ""
  key: uri
  bundled:
    image: postgres:17-alpine
    storage: 20Gi
    storageClass: ""
    # Each Gamut process holds about 13.
    maxConnections: 400
    resources:
      requests: {cpu: 250m, memory: 1Gi}

# The memory that one worker's jobs may plan to use, and so the most for one job.
# Keep worker.resources.limits.memory about half as much again.
jobMemory: 4GiB

api:
  # Used when autoscaling is off.
  replicas: 2
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 4
    cpuPercent: 70
    extraMetrics: []
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 4Gi}
  # Any flag of gamut serve, such as GAMUT_MAX_QUEUED: "500".
  env: {}
  nodeSelector: {}
  tolerations: []

worker:
  replicas: 1
  autoscaling:
    enabled: true
    minReplicas: 1
    maxReplicas: 10
    cpuPercent: 70
    # More metrics for the autoscaler, such as the queue's depth.
    extraMetrics: []
  # A worker uses as many cores as its limit allows.
  resources:
    requests: {cpu: "2", memory: 6Gi}
    limits: {cpu: "2", memory: 6Gi}
  # Any flag of gamut worker, such as GAMUT_RETENTION: 720h.
  env: {}
  nodeSelector: {}
  tolerations: []

ingress:
  # With a host, the chart adds an Ingress. Tokens travel in a header, so it
  # needs a certificate for that host too.
  host: ""
  tlsSecret: ""
  className: ""
  annotations: {}

# For the Prometheus operator, and Grafana's dashboard sidecar.
monitoring:
  podMonitor: false
  # Labels by which your Prometheus selects monitors and rules.
  labels: {}
  # The text of the alert rules and of each dashboard, given with --set-file.
  rules: ""
  dashboards: {}
