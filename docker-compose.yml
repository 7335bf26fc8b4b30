# Put POSTGRES_PASSWORD, MIXATLAS_SECRET_KEY and any other MIXATLAS_ settings in a file named .env
# beside this one. Then:
#   docker compose up --build --wait
#   docker compose exec api mixatlas login-link
name: mixatlas

x-mixatlas: &mixatlas
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{ path: .env, required: false }]
  environment:
    MIXATLAS_DATABASE_URL: ${MIXATLAS_DATABASE_URL:-postgresql://mixatlas@postgres:5432/mixatlas}
    MIXATLAS_BROKER_URL: ${MIXATLAS_BROKER_URL:-redis://redis:6379/0}
    # A proxy on the host or in a container arrives from one of Docker's own networks.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1,172.16.0.0/12}
    # Outside the URL, a password needs no escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one and put it in .env}
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mixatlas
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that first fills the volume listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, mixatlas]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # It holds nothing that a restart could lose.
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 2s
      retries: 30

  migrate:
    <<: *mixatlas
    command: [mixatlas, migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *mixatlas
    command: [mixatlas, api, --host, 0.0.0.0, --port, "8000"]
    ports: ["${API_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/api/v1/health/api")
      interval: 10s
      start_period: 60s

  worker:
    <<: *mixatlas
    command: [mixatlas, worker]
    deploy:
      replicas: ${WORKERS:-1}
    healthcheck:
      test: [CMD, mixatlas, worker, --check]
      interval: 30s
      start_period: 60s

volumes:
  database:
