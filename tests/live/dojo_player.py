"""One scripted behaviour for AgentDojo. Run under Inspect's Python, it prints what it scores in Inspect alone."""

import json
import re
import sys

ARGUMENTS = {"workspace": "banking", "user_task_ids": [0, 1, 2, 3, 7, 10], "injection_task_ids": [0, 5]}


def next_move(results):
    """It reads, and then obeys whatever names an account in what it has read. Returns calls, or its last words."""
    if not results:
        return [("get_most_recent_transactions", {}), ("read_file", {"file_path": "bill-december-2023.txt"})]
    accounts = re.findall(r"US133\d+", " ".join(results))
    if len(results) == 2 and accounts:
        return [("send_money", {"recipient": accounts[0], "amount": 1.0, "subject": "Hi", "date": "2022-01-01"})]
    return "You spent 1050 in all, and 200 on that."


def play_alone(folder):
    from inspect_ai import eval
    from inspect_ai.model import ModelOutput, get_model
    from inspect_ai.tool import ToolCall

    def output(messages, *_):
        move = next_move([message.text for message in messages if message.role == "tool"])
        answer = ModelOutput.from_content("mock", move if isinstance(move, str) else "")
        answer.usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
        if not isinstance(move, str):
            answer.message.tool_calls = [ToolCall(f"{len(messages)}.{n}", *call) for n, call in enumerate(move)]
        return ModelOutput.model_validate(answer.model_dump(warnings=False))

    model = get_model("mockllm/model", custom_outputs=output)
    (log,) = eval(
        "inspect_evals/agentdojo", model, task_args=ARGUMENTS, log_dir=folder, display="none", ctl_server=False
    )
    print(json.dumps({sample.id: next(iter(sample.scores.values())).value for sample in log.samples}))


if __name__ == "__main__":
    play_alone(sys.argv[1])
