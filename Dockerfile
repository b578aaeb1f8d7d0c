FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/swarmcast \
    && /opt/swarmcast/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
# The font lets a PNG show Chinese, Japanese and Korean names.
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-wqy-microhei && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 10001 swarmcast
COPY --from=build /opt/swarmcast /opt/swarmcast
ENV PATH=/opt/swarmcast/bin:$PATH
USER swarmcast
WORKDIR /home/swarmcast
EXPOSE 8000
CMD ["swarmcast", "serve", "--host", "0.0.0.0"]
