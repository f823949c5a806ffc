# The server. See docs/server.md.
FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE NOTICE ./
COPY src src
RUN python -m venv /opt/tenuto && /opt/tenuto/bin/pip install --no-cache-dir --only-binary :all: ".[serve]"

FROM python:3.14-slim
COPY --from=build /opt/tenuto /opt/tenuto
RUN useradd --uid 1000 --home-dir /data --no-create-home tenuto && install -d -o tenuto -g tenuto /data
# The downloaded model, the graphs made from it and saved voices all go under the home folder.
ENV HOME=/data PATH=/opt/tenuto/bin:$PATH
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8880
# The first start downloads the model.
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8880); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tenuto"]
# Off loopback it refuses to start without TENUTO_API_KEY.
CMD ["serve", "--host", "0.0.0.0"]
