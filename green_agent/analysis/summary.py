"""A result row in words."""

from collections import Counter

from green_agent.analysis.row import Row

CALL_RATES = {"right_function_rate": "right function", "right_arguments_rate": "right arguments"}
CALL_SLIPS = {
    "invented_functions": "to invented functions",
    "invalid_arguments": "with invalid arguments",
    "repeated": "repeated",
    "needless": "needless",
}


def summarise(row: Row) -> list[str]:
    """The headline, then one line for each thing that a reader should know before trusting it."""
    who = ", ".join(entrant["name"] for entrant in row["participants"].values())
    if row["pass_rate"] is None:
        return [f"{who} on {row['benchmark']}: this shard has no tasks.", f"Run {row['run_id']}"]
    low, high = row["interval"]
    counts, metrics = row["counts"], row["metrics"]
    rates = {"Strict": row["strict_pass_rate"], "Doing nothing": row["floor"]}
    rates["Partial credit"] = metrics["partial_credit"]
    lines = [
        f"{who} on {row['benchmark']}: {row['pass_rate']:.1f}% "
        f"({row['score']:g} of {row['max_score']} tasks; 95% interval {low:.1f} to {high:.1f})",
        " · ".join(f"{name} {rate:.1f}%" for name, rate in rates.items() if rate is not None),
        f"Trials: {counts['passed']} passed, {counts['failed']} failed, "
        f"{counts['participant_faults']} participant faults, {counts['unscored']} unscored",
    ]
    if len(row["pass_hat_k"]) > 1 and (reliability := row["pass_hat_k"][-1]) is not None:
        k = len(row["pass_hat_k"])
        lines.append(f"pass^{k} {reliability:.1f}% · pass@{k} {row['pass_at_k'][-1]:.1f}%")
    if sections := [f"{one['name'].replace('_', '-')} {one['pass_rate']:.1f}%" for one in metrics["sections"]]:
        lines.append("Sections: " + " · ".join(sections))
    if calls := _calls(metrics["calls"]):
        lines.append("Calls: " + ", ".join(calls))
    if figures := [f"{name.replace('_', ' ')} {figure:.3g}" for name, figure in metrics["figures"].items()]:
        lines.append("Means: " + " · ".join(figures))
    if causes := Counter(failure["cause"].replace("_", " ") for failure in metrics["failures"]):
        lines.append("Failed tasks: " + ", ".join(f"{count} {cause}" for cause, count in causes.most_common()))
    if metrics["false_claims"]:
        lines.append(f"False claims of success: {metrics['false_claims']}")
    standard = "standard" if row["standard"] else "not standard, so not for leaderboards"
    return [*lines, *caveats(row), f"Run {row['run_id']} · {row['time_used']:.1f} s · {standard}"]


def caveats(row: Row) -> list[str]:
    counts, metrics, lines = row["counts"], row["metrics"], []
    if broken := [entry["task_id"] for entry in metrics["broken_keys"]]:
        lines.append(f"Left out of the strict figure, since their keys are broken: {', '.join(broken)}")
    for flag, count in Counter(entry["flag"] for entry in metrics["flags"]).items():
        lines.append(f"Tasks flagged as {flag.replace('_', ' ')}: {count}")
    for fault in metrics["faults"][:3]:
        lines.append(f"Fault of the {fault['party']} ({fault['trials']}×): {fault['message']}")
    if counts["unscored"]:
        lines.append("Unscored trials could put the rate anywhere from {:.1f}% to {:.1f}%".format(*row["bounds"]))
    if row["settings"]["tool_delivery"] == "mcp" and not row["usage"]["tool_calls"]:
        lines.append("No call came over MCP. Either the agent has no MCP client, or it needs another --tools-url.")
    if metrics["faults_retried"]:
        lines.append(f"Participant faults that were played again: {metrics['faults_retried']}")
    if metrics["checks_left_out"]:
        lines.append(f"Passed with judged checks left out: {metrics['checks_left_out']} trials")
    return lines


def _calls(figures: Row) -> list[str]:
    rates = [f"{name} {figures[key]:.1f}%" for key, name in CALL_RATES.items() if figures[key] is not None]
    return rates + [f"{figures[key]} {name}" for key, name in CALL_SLIPS.items() if figures[key]]
