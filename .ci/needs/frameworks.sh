# Harbor needs Python 3.12 or later, and both need other versions of our own dependencies.
micromamba create -y -q -p "$scratch/outside" -c conda-forge python=3.13 pip bubblewrap >/dev/null
mkdir "$scratch/bin"
ln -s "$scratch/outside/bin/bwrap" "$scratch/bin"
export PATH=$PATH:$scratch/bin
export GREEN_AGENT_HARBOR_PYTHON=$scratch/harbor/bin/python GREEN_AGENT_INSPECT_PYTHON=$scratch/inspect/bin/python
"$scratch/outside/bin/python" -m venv "$scratch/harbor"
"$scratch/outside/bin/python" -m venv "$scratch/inspect"
"$GREEN_AGENT_HARBOR_PYTHON" -m pip install -q --no-compile harbor==0.26.0 &
"$GREEN_AGENT_INSPECT_PYTHON" -m pip install -q --no-compile inspect-ai==0.3.299 'inspect-evals[agentdojo]==0.26.0'
wait $!
