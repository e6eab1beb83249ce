"""τ²-bench keeps its tool descriptions and prompts in code. This writes them out as JSON."""

import ast
from pathlib import Path
from typing import Any

from pydantic import Field, create_model

from benchmarks.tau.data.python_source import Types, assigned, keyword, parse, text, write_json

TRANSCRIPT_HOLE = "user: {message}"
ASSERTIONS_HOLE = "['{assertion}']"


def export_tau2(folder: Path) -> None:
    source, exported = folder / "src/tau2", folder / "exported"
    write_json(exported / "prompts.json", _prompts(source))
    for domain in (source / "domains").iterdir():
        kinds = {}
        for actor, prefix in (("agent", ""), ("user", "user_")):
            if (domain / f"{prefix}tools.py").exists():
                tools = _tools(parse(domain / f"{prefix}tools.py"))
                types = Types(parse(domain / f"{prefix}data_model.py"))
                write_json(exported / domain.name / f"{prefix}tools.json", [_schema(t, types) for t in tools])
                kinds[actor] = {tool.name: kind for tool, kind in tools.items()}
        write_json(exported / domain.name / "tool_types.json", kinds)


def _tools(module: ast.Module) -> dict[ast.FunctionDef, str]:
    found = {}
    for node in ast.walk(module):
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("is_tool"), [ast.Attribute(attr=kind)])]):
                found[node] = kind.lower()
    return found


def _schema(function: ast.FunctionDef, types: Types) -> dict[str, Any]:
    import docstring_parser

    doc = docstring_parser.parse(ast.get_docstring(function, clean=False) or "")
    described = {parameter.arg_name: parameter.description for parameter in doc.params}
    _self, *parameters = function.args.args
    defaults = [types.value(default) for default in function.args.defaults]
    defaults = [...] * (len(parameters) - len(defaults)) + defaults
    fields: dict[str, Any] = {
        parameter.arg: (types.build(parameter.annotation), Field(default, description=described.get(parameter.arg)))
        for parameter, default in zip(parameters, defaults, strict=True)
    }
    description = "\n\n".join(filter(None, (doc.short_description, doc.long_description))) or function.name
    schema = create_model("parameters", **fields).model_json_schema()
    return {"type": "function", "function": {"name": function.name, "description": description, "parameters": schema}}


def _prompts(source: Path) -> dict[str, Any]:
    agent = parse(source / "agent/llm_agent.py")
    judge = parse(source / "evaluator/evaluator_nl_assertions.py")
    greeting = assigned(parse(source / "orchestrator/orchestrator.py"), "DEFAULT_FIRST_AGENT_MESSAGE")
    holes = {"trajectory_str": TRANSCRIPT_HOLE, "nl_assertions": ASSERTIONS_HOLE}
    return {
        "greeting": text(keyword(greeting, "content")),
        "agent_instruction": text(assigned(agent, "AGENT_INSTRUCTION")),
        "agent_system_prompt": text(assigned(agent, "SYSTEM_PROMPT")),
        "solo_agent_instruction": text(assigned(agent, "AGENT_SOLO_INSTRUCTION")),
        "solo_agent_system_prompt": text(assigned(agent, "SYSTEM_PROMPT_SOLO")),
        "user_system_prompt": text(assigned(parse(source / "user/user_simulator.py"), "SYSTEM_PROMPT")),
        "nl_judge_messages": [
            {"role": role, "content": text(assigned(judge, f"{role}_prompt"), holes)} for role in ("system", "user")
        ],
    }
