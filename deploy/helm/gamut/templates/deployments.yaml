{{- $name := include "gamut.name" . }}
{{- range $component := list "api" "worker" }}
{{- $values := get $.Values $component }}
{{- $api := eq $component "api" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "gamut.labels" $ | nindent 4 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "gamut.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  template:
    metadata:
      labels: {{- include "gamut.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $component }}
    spec:
      {{- include "gamut.confinedPod" 65532 | nindent 6 }}
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      # A worker takes up to 15 s to hand its jobs over.
      terminationGracePeriodSeconds: 30
      containers:
        - name: {{ $component }}
          image: {{ required "set image.name to the image that you built from the Dockerfile" $.Values.image.name | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: {{ ternary (list "serve" "--jobs=0") (list "worker") $api | toJson }}
          {{- include "gamut.confinedContainer" $ | nindent 10 }}
          env:
            {{- $env := dict (ternary "GAMUT_MAX_JOB_MEMORY" "GAMUT_MEMORY" $api) $.Values.jobMemory }}
            {{- if $.Values.database.existingSecret }}
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.database.existingSecret }}, key: {{ quote $.Values.database.key }}}
            {{- else }}
            - name: DATABASE_URL
              value: postgres://gamut@{{ $name }}-postgres:5432/gamut?sslmode=disable
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $name }}-postgres, key: password}
            {{- end }}
            {{- range $key, $value := mergeOverwrite $env $values.env }}
            - name: {{ $key }}
              {{- /* quote alone would write a million as 1e+06. */}}
              value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9464}
            {{- if $api }}
            - {name: http, containerPort: 8080}
            {{- end }}
          # Migrations may keep the port from answering for a while.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          {{- if $api }}
          # Requests still arrive for a moment after a pod is told to stop.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          resources: {{ toJson $values.resources }}
{{- if $values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "gamut.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}-{{ $component }}}
  minReplicas: {{ $values.autoscaling.minReplicas }}
  maxReplicas: {{ $values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $values.autoscaling.cpuPercent }}}
    {{- range $values.autoscaling.extraMetrics }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
