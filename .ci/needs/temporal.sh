micromamba create -y -q -p "$scratch/temporal" -c conda-forge temporalio-cli >/dev/null
export GREEN_AGENT_TEMPORAL=$scratch/temporal/bin/temporal
