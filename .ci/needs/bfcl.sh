export GREEN_AGENT_BFCL=$scratch/bfcl
GREEN_AGENT_HOME=$GREEN_AGENT_BFCL .venv/bin/green-agent data fetch bfcl >/dev/null
