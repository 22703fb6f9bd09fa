# `docker build .` gives the server, which is the last stage; `--target demo` gives the client,
# and `--target chat` a server that can run a transformer.
# tests/shipping replays this file with no Docker engine, which needs every path to be under /app.

FROM python:3.11-slim AS base
ENV PATH=/app/venv/bin:$PATH PYTHONUNBUFFERED=1

FROM base AS install-client
WORKDIR /app/source
COPY deploy/constraints.txt ./
COPY client client
RUN python -m venv /app/venv \
    && /app/venv/bin/pip install --no-cache-dir --constraint constraints.txt ./client \
    && /app/venv/bin/pip uninstall --yes pip setuptools

FROM base AS source
WORKDIR /app/source
COPY deploy/constraints.txt pyproject.toml README.md ./
COPY service service
COPY tables tables

FROM source AS install-server
RUN python -m venv /app/venv \
    && /app/venv/bin/pip install --no-cache-dir --constraint constraints.txt . \
    && /app/venv/bin/pip uninstall --yes pip setuptools

FROM source AS install-chat
RUN python -m venv /app/venv \
    && /app/venv/bin/pip install --no-cache-dir --constraint constraints.txt ".[transformer]" \
    && /app/venv/bin/pip uninstall --yes pip setuptools

FROM base AS demo
COPY --from=install-client /app/venv /app/venv
COPY deploy/demo.py /app/
USER 65534:65534
CMD ["python", "/app/demo.py"]

FROM base AS serving
COPY deploy/healthcheck.py /app/
ENV NEXTWORD_HOST=0.0.0.0 NEXTWORD_PORT=8000
# Where a model is downloaded to. A new volume mounted here takes on this folder's mode.
ENV HF_HOME=/app/weights
RUN mkdir --mode=1777 /app/weights
# `nobody`, by number, so that an orchestrator can tell that it is not root.
USER 65534:65534
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["python", "/app/healthcheck.py"]
# No shell in between: the server is process 1, and gets SIGTERM itself.
ENTRYPOINT ["nextword"]
CMD ["serve"]

FROM serving AS chat
COPY --from=install-chat /app/venv /app/venv
ENV NEXTWORD_MODEL=hf:HuggingFaceTB/SmolLM2-135M-Instruct

FROM serving AS server
COPY --from=install-server /app/venv /app/venv
