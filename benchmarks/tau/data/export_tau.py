"""τ-bench keeps its tasks, tool descriptions and prompt in code. This writes them out as JSON."""

import ast
from pathlib import Path
from typing import Any

from benchmarks.tau.data.python_source import assigned, assignments, keyword, parse, text, write_json


def export_tau(folder: Path) -> None:
    source, exported = folder / "tau_bench/envs", folder / "exported"
    write_json(exported / "prompts.json", _prompts(parse(source / "user.py")))
    for tools in source.glob("*/tools"):
        write_json(exported / tools.parent.name / "tools.json", _tools(tools))
    for tasks in source.glob("*/tasks_*.py"):
        _, listing = next(assignments(parse(tasks)))
        records = [_task(number, task) for number, task in enumerate(_items(listing))]
        write_json(exported / tasks.parent.name / f"{tasks.stem}.json", records)


def _items(node: ast.expr | None) -> list[ast.expr]:
    return getattr(node, "elts", [])


def _literal(call: ast.expr, name: str) -> Any:
    return ast.literal_eval(keyword(call, name) or "None")


def _returned(tree: ast.AST, function_name: str) -> ast.expr:
    function = next(n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name == function_name)
    return next(node.value for node in function.body if isinstance(node, ast.Return) and node.value)


def _task(number: int, task: ast.expr) -> dict[str, Any]:
    actions = [
        {key: _literal(action, key) for key in ("name", "kwargs")} for action in _items(keyword(task, "actions"))
    ]
    closing = {key: _literal(task, key) for key in ("instruction", "outputs")}
    return {"id": number, "user_id": _literal(task, "user_id"), "actions": actions, **closing}


def _tools(package: Path) -> list[Any]:
    index = parse(package / "__init__.py")
    modules = {node.names[0].name: node.module for node in index.body if isinstance(node, ast.ImportFrom)}
    files = [package / f"{modules[ast.unparse(tool)]}.py" for tool in _items(assigned(index, "ALL_TOOLS"))]
    return [ast.literal_eval(_returned(parse(file), "get_info")) for file in files]


def _prompts(module: ast.Module) -> dict[str, str]:
    user = next(node for node in module.body if isinstance(node, ast.ClassDef) and node.name == "LLMUserSimulationEnv")
    template = text(_returned(user, "build_system_prompt"), {"instruction_display": "\n\nInstruction: {instruction}\n"})
    messages = (node.values for node in ast.walk(user) if isinstance(node, ast.Dict))
    greeting = next(content for _role, content in messages if isinstance(content, ast.Constant))
    return {"user_system_prompt": template, "greeting": text(greeting)}
