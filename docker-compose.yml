# Gamut for a team on one machine. docs/deploying.md has the details.
#
#   docker compose up --build --detach
#   docker compose run --rm login       prints a token and Grafana's password
name: gamut

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-logging: &logging
  driver: local # rotates, unlike the default

x-gamut: &gamut
  <<: *confined
  build: .
  restart: unless-stopped
  logging: *logging
  environment: &database
    DATABASE_URL: postgres://gamut@postgres:5432/gamut?sslmode=disable
    GAMUT_DATABASE_PASSWORD_FILE: /secrets/database/password
  volumes:
    - database-secret:/secrets/database:ro
  networks: [database, default]
  depends_on:
    postgres: {condition: service_healthy}
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9464/readyz"]
    interval: 5s
    start_period: 30s
  # A worker takes up to 15 s to hand its jobs over.
  stop_grace_period: 30s

services:
  # Makes each password once. Each has a volume of its own, which only the
  # services that need it mount; they run as different users, hence the mode.
  secrets:
    <<: *confined
    image: alpine:3.22
    network_mode: none
    working_dir: /secrets
    volumes:
      - database-secret:/secrets/database
      - grafana-secret:/secrets/grafana
    command:
      - sh
      - -ec
      - |
        for file in database/password grafana/password grafana/key; do
          test -s "$$file" && continue
          secret=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
          test "$${#secret}" -eq 48
          rm -f "$$file.new"
          echo "$$secret" > "$$file.new"
          chmod 444 "$$file.new"
          mv "$$file.new" "$$file"
        done
        sync */*

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    logging: *logging
    # Each Gamut process holds about 13 connections.
    command: [postgres, -c, max_connections=400]
    shm_size: 256m
    environment:
      POSTGRES_USER: gamut
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    volumes:
      - database:/var/lib/postgresql/data
      - database-secret:/secrets/database:ro
    networks: [database]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      # By TCP, which stays shut while the image sets a new database up.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, gamut]
      interval: 2s
      start_period: 2m

  api:
    <<: *gamut
    command: [serve, --jobs=0]
    ports: ["127.0.0.1:${API_PORT:-8080}:8080"]

  worker:
    <<: *gamut
    command: [worker]
    deploy:
      replicas: ${WORKERS:-1}

  # Makes a token for the owner named after it, or for admin.
  login:
    <<: *confined
    build: .
    profiles: [tools]
    # What it prints must not stay in a log.
    logging: {driver: none}
    environment: *database
    working_dir: /secrets
    volumes:
      - database-secret:/secrets/database:ro
      - grafana-secret:/secrets/grafana:ro
    networks: [database]
    depends_on:
      postgres: {condition: service_healthy}
    entrypoint:
      - sh
      - -ec
      - |
        token=$$(gamut token create "$${1:-admin}")
        echo "GAMUT_TOKEN=$$token"
        echo "GRAFANA_PASSWORD=$$(cat grafana/password)"
      - login

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    logging: *logging
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.1
    restart: unless-stopped
    logging: *logging
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/password
      GF_SECURITY_SECRET_KEY__FILE: /secrets/grafana/key
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/service.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    tmpfs: [/tmp]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
      - grafana-secret:/secrets/grafana:ro
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    depends_on:
      secrets: {condition: service_completed_successfully}

networks:
  database: {internal: true}

volumes:
  database:
  database-secret:
  grafana:
  grafana-secret:
  prometheus:
