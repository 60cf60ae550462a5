{{/* Short enough to leave room for a component's name and a StatefulSet's hash. */}}
{{- define "gamut.name" -}}
{{ ternary .Release.Name (print .Release.Name "-gamut") (contains "gamut" .Release.Name) | trunc 43 | trimSuffix "-" }}
{{- end }}

{{- define "gamut.selector" -}}
app.kubernetes.io/name: gamut
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gamut.labels" -}}
{{ include "gamut.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The part of a pod's spec that confines it. Takes the user's id. */}}
{{- define "gamut.confinedPod" -}}
automountServiceAccountToken: false
{{/* Service links are named GAMUT_..., as Gamut's own settings are. */ -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "gamut.confinedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
