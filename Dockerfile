FROM python:3.13-slim

# The platform's health check runs curl inside the image.
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 1000 green

COPY . /tmp/source
RUN pip install --no-cache-dir -c /tmp/source/constraints.txt /tmp/source && rm -rf /tmp/source
RUN GREEN_AGENT_HOME=/opt/green-agent sh -c "green-agent data fetch tau2 && green-agent data fetch tau && chmod -R a+rX /opt/green-agent"
ENV GREEN_AGENT_DATA=/opt/green-agent/data

USER green
WORKDIR /home/green
EXPOSE 9009
# The platform sends no token. GREEN_AGENT_TOKEN, if it is set, is demanded all the same.
ENTRYPOINT ["green-agent", "serve", "--no-auth"]
CMD ["--host", "0.0.0.0", "--port", "9009"]
