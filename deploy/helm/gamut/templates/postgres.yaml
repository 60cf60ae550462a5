{{- if not .Values.database.existingSecret }}
{{- $name := print (include "gamut.name" .) "-postgres" }}
{{- $values := .Values.database.bundled }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "gamut.labels" . | nindent 4 }}
  annotations:
    # The volume outlives the release, and opens only with this password.
    helm.sh/resource-policy: keep
# A render that cannot see the cluster draws another password, which must not replace this one.
immutable: true
data:
  password: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" "password" (randAlphaNum 32 | b64enc) | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "gamut.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "gamut.selector" . | nindent 4 }}
    app.kubernetes.io/component: postgres
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "gamut.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  selector:
    matchLabels: {{- include "gamut.selector" . | nindent 6 }}
      app.kubernetes.io/component: postgres
  template:
    metadata:
      labels: {{- include "gamut.labels" . | nindent 8 }}
        app.kubernetes.io/component: postgres
    spec:
      {{- /* 70 is postgres in the Alpine image. */}}
      {{- include "gamut.confinedPod" 70 | nindent 6 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      containers:
        - name: postgres
          image: {{ quote $values.image }}
          args: [postgres, -c, max_connections={{ $values.maxConnections }}]
          {{- include "gamut.confinedContainer" . | nindent 10 }}
          env:
            - {name: POSTGRES_USER, value: gamut}
            # Below the volume's root, which belongs to root and may not be empty.
            - {name: PGDATA, value: /var/lib/postgresql/data/gamut}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ $name }}, key: password}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [pg_isready, -q, -h, 127.0.0.1, -U, gamut]
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $values.storage }}}
{{- end }}
