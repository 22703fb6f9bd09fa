# docker compose up                      the server, and a demo that calls it
# docker compose --profile replicas up   also two replicas behind nginx, and Prometheus
# docker compose --profile chat up       also a server with a real chat model, on port 8001
name: nextword

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *confined
  build: {context: ., target: server}
  # Streams get 30 s after SIGTERM. Docker's default would kill them at 10 s.
  stop_grace_period: 35s
  # Each of these comes from the shell, if it is set there.
  environment:
    - NEXTWORD_API_KEY
    - NEXTWORD_CORS_ORIGIN
    - NEXTWORD_ITL_MS
    - NEXTWORD_SEED
    - NEXTWORD_TTFT_MS
    - NEXTWORD_WORKERS

x-replica: &replica
  <<: *server
  profiles: [replicas]

services:
  server:
    <<: *server
    ports: ["127.0.0.1:${NEXTWORD_PORT:-8000}:8000"]

  demo:
    <<: *confined
    build: {context: ., target: demo}
    environment:
      - NEXTWORD_API_KEY
      - NEXTWORD_URL=http://server:8000
    depends_on:
      server: {condition: service_healthy}

  chat:
    <<: *server
    profiles: [chat]
    build: {context: ., target: chat}
    ports: ["127.0.0.1:8001:8000"]
    volumes: ["weights:/app/weights"]
    healthcheck: {start_period: 10m}  # the first start downloads the model

  replica-1: *replica
  replica-2: *replica

  nginx:
    <<: *confined
    profiles: [replicas]
    image: nginx:1.28-alpine
    user: nginx
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    stop_grace_period: 35s
    # nginx looks the replicas' addresses up once, so it restarts when Compose replaces one.
    depends_on:
      replica-1: {condition: service_healthy, restart: true}
      replica-2: {condition: service_healthy, restart: true}

  prometheus:
    profiles: [replicas]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro"]
    configs:
      - {source: api-key, target: /etc/prometheus/api-key}
    depends_on: [replica-1, replica-2]

volumes:
  weights:

configs:
  # A secret cannot have a default, and the key is optional.
  api-key:
    content: ${NEXTWORD_API_KEY:-none}
