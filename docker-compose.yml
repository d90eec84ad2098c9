# Needs a .env file with two secrets; docs/operations.md has the steps.
name: precedent

x-precedent: &precedent
  build: .
  init: true
  restart: unless-stopped
  # Any other setting in docs/settings.md can go in .env too.
  env_file:
    - path: .env
      required: false
  environment:
    PRECEDENT_SECRET_KEY: ${PRECEDENT_SECRET_KEY:?put a long random value in .env}
    DATABASE_URL: postgresql://precedent@database/precedent
    PGPASSWORD: ${POSTGRES_PASSWORD:?put a long random value in .env}
    REDIS_URL: redis://broker:6379/0
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    migrate:
      condition: service_completed_successfully
    broker:
      condition: service_healthy

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 3
  start_period: 60s

services:
  migrate:
    <<: *precedent
    command: [precedent, admin, migrate, --models]
    restart: "no"
    depends_on:
      database:
        condition: service_healthy

  web:
    <<: *precedent
    command: [precedent, admin, run, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${PRECEDENT_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")

  worker:
    <<: *precedent
    command: [precedent, admin, run, worker]
    stop_grace_period: 30s
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import os, redis; assert redis.from_url(os.environ["REDIS_URL"]).get("precedent:heartbeat:worker")

  # It also holds the connections of Slack's Socket Mode.
  scheduler:
    <<: *precedent
    command: [precedent, admin, run, scheduler]
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import os, redis; assert redis.from_url(os.environ["REDIS_URL"]).get("precedent:heartbeat:scheduler")

  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 512m
    command:
      - postgres
      - --shared_buffers=256MB
      - --maintenance_work_mem=256MB
      - --work_mem=16MB
      - --jit=off
      # Failed statements quote stored text, which must stay out of logs.
      - --log_min_messages=log
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: precedent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a long random value in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      <<: *check
      interval: 5s
      # Over TCP, because the image's first-run server listens on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=precedent]

  broker:
    image: valkey/valkey:9
    restart: unless-stopped
    # It saves nothing: PostgreSQL knows what work is pending.
    command: [valkey-server, --save, ""]
    healthcheck:
      <<: *check
      interval: 5s
      test: [CMD, valkey-cli, ping]

volumes:
  database:
  data:
  cache:
