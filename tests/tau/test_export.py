"""Reading tools and prompts out of source that is shaped like upstream's."""

import json
import textwrap

from benchmarks.tau.data.export_tau2 import export_tau2

SOURCES = {
    "agent/llm_agent.py": """
        raise SystemExit("this file must never run")
        AGENT_INSTRUCTION = " Help. ".strip()
        SYSTEM_PROMPT = AGENT_SOLO_INSTRUCTION = "{policy}"
        AGENT_SOLO_INSTRUCTION = "Work alone."
        SYSTEM_PROMPT_SOLO = "{ticket}"
    """,
    "user/user_simulator.py": 'SYSTEM_PROMPT = "Act: {instructions}"',
    "orchestrator/orchestrator.py": 'DEFAULT_FIRST_AGENT_MESSAGE = Message(role="assistant", content="Ahoy")',
    "evaluator/evaluator_nl_assertions.py": """
        def judge():
            system_prompt = "Judge."
            user_prompt = f"Talk: {trajectory_str} Claims: {nl_assertions}"
    """,
    "domains/zoo/data_model.py": """
        Diet = Literal["hay", "fish"]
        class Size(str, Enum):
            SMALL = "small"
        class Animal(BaseModelNoExtra):
            size: Size = Field(Size.SMALL, description="How big.")
            name: Optional[str] = Field(description="What it answers to.")
    """,
    "domains/zoo/tools.py": '''
        class Tools:
            @is_tool(ToolType.WRITE)
            def feed(self, animals: List[Animal | dict], diet: Diet, times: int = 2):
                """Feed animals.

                Not too often.

                Args:
                    diet: What they get.
                """
            def helper(self): ...
    ''',
}


def test_tools_and_prompts_are_read_without_running_anything(tmp_path):
    for path, source in SOURCES.items():
        (tmp_path / "src/tau2" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src/tau2" / path).write_text(textwrap.dedent(source))
    export_tau2(tmp_path)
    prompts = json.loads((tmp_path / "exported/prompts.json").read_text())
    assert (prompts["greeting"], prompts["agent_instruction"]) == ("Ahoy", "Help.")
    assert prompts["nl_judge_messages"][1]["content"] == "Talk: user: {message} Claims: ['{assertion}']"
    (tool,) = json.loads((tmp_path / "exported/zoo/tools.json").read_text())
    parameters = tool["function"]["parameters"]
    assert tool["function"]["description"] == "Feed animals.\n\nNot too often."
    assert parameters["required"] == ["animals", "diet"]
    assert parameters["properties"]["diet"]["enum"] == ["hay", "fish"]
    assert parameters["properties"]["diet"]["description"] == "What they get."
    assert parameters["properties"]["times"]["default"] == 2
    assert parameters["$defs"]["Animal"]["properties"]["size"]["default"] == "small"
    assert parameters["$defs"]["Animal"]["additionalProperties"] is False
