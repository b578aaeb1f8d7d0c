# `make up` writes .env with fresh secrets and starts this. Any other SWARMCAST_* setting can go in .env too.
name: swarmcast

x-swarmcast: &swarmcast
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment: &storage
    SWARMCAST_DATABASE_URL: postgresql://swarmcast:${POSTGRES_PASSWORD:?run make up to write .env}@postgres:5432/swarmcast
    SWARMCAST_BROKER_URL: redis://:${REDIS_PASSWORD:?run make up to write .env}@redis:6379/0
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-health: &health
  interval: 10s
  timeout: 8s
  retries: 3
  start_period: 30s

services:
  api:
    <<: *swarmcast
    command: [swarmcast, serve, --host, 0.0.0.0, --workers, "0"]
    environment:
      <<: *storage
      SWARMCAST_API_KEYS: ${SWARMCAST_API_KEYS:?run make up to write .env}
      SWARMCAST_PORT: ${SWARMCAST_PORT:-8000}  # the shell's comes before .env's, here as below
    ports:
      - ${PUBLISH_ADDRESS:-127.0.0.1}:${SWARMCAST_PORT:-8000}:${SWARMCAST_PORT:-8000}
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:${SWARMCAST_PORT:-8000}/health/live", trust_env=False).raise_for_status()

  worker:
    <<: *swarmcast
    command: [swarmcast, worker]
    healthcheck:
      <<: *health
      test: [CMD, swarmcast, worker, --check]

  migrate:
    <<: *swarmcast
    command: [swarmcast, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_DB: swarmcast
      POSTGRES_USER: swarmcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make up to write .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP: while it sets itself up, the image runs a server that answers on its socket file alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, swarmcast]

  redis:
    image: redis:7
    restart: unless-stopped
    # Its messages only wake workers, so it has nothing worth saving.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run make up to write .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make up to write .env}
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, ping]

volumes:
  database:
