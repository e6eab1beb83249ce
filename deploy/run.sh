#!/usr/bin/env bash
# For the AgentBeats controller, which sets AGENT_PORT and AGENT_URL. It shows this file and the log to anyone.
green-agent serve --no-auth "$@" &
server=$!
trap 'kill "$server" 2>/dev/null' EXIT

# A reset signals only the shell that started this script, so its death is what has to stop the server.
while kill -0 "$PPID" 2>/dev/null && kill -0 "$server" 2>/dev/null; do
    sleep 0.2
done
