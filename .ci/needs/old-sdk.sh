export GREEN_AGENT_OLD_SDK=$scratch/old-sdk
python3 -m venv "$GREEN_AGENT_OLD_SDK"
"$GREEN_AGENT_OLD_SDK/bin/pip" install -q 'a2a-sdk[http-server]==0.3.26' uvicorn
