global:
  # Often, since many jobs last under a minute.
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# A compose service's name resolves to all its containers, so new workers are
# found by themselves. The rules and dashboards rely on the two job names.
scrape_configs:
  - job_name: gamut-api
    dns_sd_configs:
      - {names: [api], type: A, port: 9464, refresh_interval: 5s}
  - job_name: gamut-worker
    dns_sd_configs:
      - {names: [worker], type: A, port: 9464, refresh_interval: 5s}
