# Set OWNVOICE_TOKEN and REDIS_PASSWORD (letters and digits), in the environment or in .env.
x-ownvoice: &ownvoice
  build: .
  init: true
  restart: unless-stopped
  volumes:
    - cache:/data
  depends_on:
    redis:
      condition: service_healthy

x-redis-url: &redis-url redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6379/0

services:
  redis:
    image: valkey/valkey:9
    restart: unless-stopped
    command:
      - valkey-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 60s

  api:
    <<: *ownvoice
    command: [ownvoice, serve, --host, 0.0.0.0, --workers, "0"]
    environment:
      OWNVOICE_REDIS_URL: *redis-url
      OWNVOICE_TOKEN: ${OWNVOICE_TOKEN:?set OWNVOICE_TOKEN}
      OWNVOICE_ALLOWED_HOSTS: ${OWNVOICE_ALLOWED_HOSTS:-}
      OWNVOICE_PUBLIC_URL: ${OWNVOICE_PUBLIC_URL:-}
    ports:
      - 127.0.0.1:8470:8470
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8470/api/health', trust_env=False).raise_for_status()"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *ownvoice
    command: [ownvoice, worker]
    environment:
      OWNVOICE_REDIS_URL: *redis-url
    healthcheck:
      test: [CMD, ownvoice, worker, --check]
      interval: 60s
      start_period: 120s

volumes:
  redis:
  cache: # Features, compiled kernels and the encoder. All of it can be made again.
