FROM python:3.13-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY backend backend
COPY worker worker
COPY migrations migrations
COPY frontend/dist frontend/dist
RUN python -m venv /opt/mixatlas && /opt/mixatlas/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.13-slim
COPY --from=build /opt/mixatlas /opt/mixatlas
RUN useradd --uid 10001 --create-home mixatlas
USER 10001
WORKDIR /home/mixatlas
# The install is read-only to this user, so compiled kernels are cached in its home.
ENV PATH=/opt/mixatlas/bin:$PATH NUMBA_CACHE_DIR=/home/mixatlas/kernels PYTHONUNBUFFERED=1
RUN ["python", "-c", "import mixatlas.analysis; mixatlas.analysis.warm_up()"]
EXPOSE 8000
CMD ["mixatlas", "api", "--host", "0.0.0.0", "--port", "8000"]
