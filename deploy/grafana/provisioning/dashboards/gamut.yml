apiVersion: 1
providers:
  - name: Gamut
    folder: Gamut
    type: file
    options:
      path: /etc/grafana/dashboards
