# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a busy, healthy service raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="gamut-api", instance="a"}', values: 1x40}
      - {series: 'up{job="gamut-api", instance="b"}', values: 0x40}
      - {series: 'gamut_worker_slots{lane="long"}', values: 2x40}
      - {series: gamut_database_up, values: 1x20 0 1x18}
      - {series: 'gamut_http_requests_total{route="/v1/jobs", code="200"}', values: 0+100x40}
      - {series: 'gamut_http_requests_total{route="/v1/jobs", code="422"}', values: 0+100x40}
      - {series: 'gamut_http_requests_total{route="/v1/jobs", code="500"}', values: 0+1x40}
      - {series: 'gamut_http_requests_total{route="/readyz", code="503"}', values: 0+100x40}
      - {series: 'gamut_http_request_duration_seconds_bucket{method="POST", route="/v1/jobs", le="1"}', values: 0x40}
      - {series: 'gamut_http_request_duration_seconds_bucket{method="POST", route="/v1/jobs", le="+Inf"}', values: 0+9x40}
      - {series: 'gamut_queue_age_seconds{lane="short", instance="a"}', values: 40x40}
      - {series: 'gamut_queue_age_seconds{lane="short", instance="b"}', values: 40x40}
      - {series: 'gamut_queue_age_seconds{lane="long"}', values: 900x40}
      - {series: 'gamut_jobs_finished_total{outcome="failed"}', values: 0x10 2x29}
      - {series: gamut_lease_lapses_total, values: 0x10 3x29}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[40m])', eval_time: 40m, exp_samples: []}

  - name: the processes stop answering, and then leave service discovery
    interval: 1m
    input_series:
      - {series: 'up{job="gamut-api", instance="a"}', values: 1 1 0 stale}
      - {series: 'gamut_worker_slots{lane="long"}', values: 2 2 stale}
    alert_rule_test:
      - {alertname: GamutAPIDown, eval_time: 3m, exp_alerts: []}
      - alertname: GamutAPIDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No API process answers. Accepted jobs go on, but nobody can submit or fetch one.
      - alertname: GamutNoWorkers
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker is running. Jobs stay queued until one starts.

  - name: the database goes down and comes back
    interval: 1m
    input_series:
      - {series: 'gamut_database_up{instance="a"}', values: 0x15 1x10}
      - {series: 'gamut_database_up{instance="b"}', values: 0x15 1x10}
      - {series: 'gamut_http_requests_total{route="/v1/jobs", code="503"}', values: 0+30x15 450x10}
      - {series: 'gamut_http_requests_total{route="/", code="200"}', values: 0+10x26}
    alert_rule_test:
      - alertname: GamutDatabaseDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: PostgreSQL is out of reach for 2 of Gamut's processes.
      - alertname: GamutRequestsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 75% of requests get a server error. The API's log has the causes.
      - {alertname: GamutDatabaseDown, eval_time: 17m, exp_alerts: []}
      - {alertname: GamutRequestsFailing, eval_time: 25m, exp_alerts: []}

  - name: the service is overloaded
    interval: 1m
    input_series:
      - {series: 'gamut_http_request_duration_seconds_bucket{method="GET", route="/v1/jobs/{id}", le="0.5"}', values: 0+90x20}
      - {series: 'gamut_http_request_duration_seconds_bucket{method="GET", route="/v1/jobs/{id}", le="1"}', values: 0+100x20}
      - {series: 'gamut_http_request_duration_seconds_bucket{method="GET", route="/v1/jobs/{id}", le="+Inf"}', values: 0+100x20}
      - {series: 'gamut_queue_age_seconds{lane="short", instance="a"}', values: 0+60x20}
      - {series: 'gamut_queue_age_seconds{lane="short", instance="b"}', values: 0+60x20}
      - {series: 'gamut_queue_age_seconds{lane="long"}', values: 2700+60x20}
    alert_rule_test:
      - alertname: GamutPollingSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One poll or listing in a hundred takes over half a second. Look at the database's load.
      - alertname: GamutQueueStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, lane: short}
            exp_annotations:
              summary: A short job has waited 10m 0s for a worker. Add workers.
          - exp_labels: {severity: warning, lane: long}
            exp_annotations:
              summary: A long job has waited 55m 0s for a worker. Add workers.

  - name: jobs kill their workers
    interval: 1m
    input_series:
      - {series: 'gamut_jobs_finished_total{outcome="failed"}', values: 0+1x20}
      - {series: 'gamut_jobs_finished_total{outcome="succeeded"}', values: 0+1x20}
      - {series: gamut_lease_lapses_total, values: 0+1x20}
    alert_rule_test:
      - alertname: GamutJobsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 50% of the last half hour's jobs failed. The workers' logs name them.
      - alertname: GamutWorkersDying
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Workers keep dropping jobs without handing them over. Look for kills for want of memory.
