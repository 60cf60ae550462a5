# Every process reports the queue of the whole service, so its figures take max
# and not sum.
groups:
  - name: gamut
    rules:
      # A target that has left service discovery has no `up` at all, hence absent.
      - alert: GamutAPIDown
        expr: absent(up{job="gamut-api"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No API process answers. Accepted jobs go on, but nobody can submit or fetch one.

      - alert: GamutNoWorkers
        expr: absent(gamut_worker_slots > 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is running. Jobs stay queued until one starts.

      - alert: GamutDatabaseDown
        expr: count(gamut_database_up == 0)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "PostgreSQL is out of reach for {{ $value }} of Gamut's processes."

      - alert: GamutRequestsFailing
        expr: |
          sum(rate(gamut_http_requests_total{code=~"5..", route!~"/healthz|/readyz"}[5m]))
            / sum(rate(gamut_http_requests_total{route!~"/healthz|/readyz"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a server error. The API's log has the causes."

      # Other routes compute or move large files, and may rightly be slow.
      - alert: GamutPollingSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(gamut_http_request_duration_seconds_bucket{method="GET", route=~"/v1/jobs(/[{]id[}])?"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One poll or listing in a hundred takes over half a second. Look at the database's load.

      - alert: GamutQueueStalled
        expr: |
          max by (lane) (gamut_queue_age_seconds{lane="short"}) > 60
            or max by (lane) (gamut_queue_age_seconds{lane!="short"}) > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.lane }} job has waited {{ $value | humanizeDuration }} for a worker. Add workers."

      # A few failures are usually one user's model, and no concern of the operator's.
      - alert: GamutJobsFailing
        expr: |
          sum(increase(gamut_jobs_finished_total{outcome="failed"}[30m]))
            / sum(increase(gamut_jobs_finished_total[30m])) > 0.25
            and sum(increase(gamut_jobs_finished_total{outcome="failed"}[30m])) >= 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the last half hour's jobs failed. The workers' logs name them."

      - alert: GamutWorkersDying
        expr: sum(increase(gamut_lease_lapses_total[30m])) > 5
        labels: {severity: warning}
        annotations:
          summary: Workers keep dropping jobs without handing them over. Look for kills for want of memory.
