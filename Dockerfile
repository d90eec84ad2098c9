FROM python:3.11-slim-bookworm AS build

# PyTorch's own index has the CPU build; the default one for Linux brings several GB of CUDA.
ARG TORCH_INDEX_URL=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /opt/precedent
ENV PATH=/opt/precedent/bin:$PATH

WORKDIR /source
COPY requirements/server.txt requirements/
RUN pip install --no-deps --index-url "$TORCH_INDEX_URL" "$(grep '^torch==' requirements/server.txt)" \
    && pip install -r requirements/server.txt
COPY . .
RUN pip install --no-deps . && pip check


FROM python:3.11-slim-bookworm

RUN useradd --system --uid 10001 --create-home precedent \
    && install -d -o precedent -m 700 /data /cache
COPY --from=build /opt/precedent /opt/precedent
ENV PATH=/opt/precedent/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    PRECEDENT_DATA_DIR=/data \
    XDG_CACHE_HOME=/cache

USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["precedent", "admin", "run", "web", "--host", "0.0.0.0"]
