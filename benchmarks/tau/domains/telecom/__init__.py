"""The telecom domain, in which the user has tools too: the agent works the carrier's side, the user the phone."""

from collections.abc import Callable

from benchmarks.tau.domains.rules import Domain
from benchmarks.tau.domains.telecom import carrier, phone, records
from benchmarks.tau.domains.telecom.scripts import SCRIPTS
from benchmarks.tau.domains.telecom.world import Telecom
from green_agent import Call


def _policy(read: Callable[[str], str], solo: bool) -> str:
    parts = {
        "main_policy": "main_policy_solo.md" if solo else "main_policy.md",
        "tech_support_policy": "tech_support_manual.md",
    }
    return "\n".join(f"<{tag}>\n{read(file)}\n</{tag}>" for tag, file in parts.items())


TELECOM = Domain(
    "telecom",
    Telecom,
    carrier.tools,
    records.load,
    look_up=lambda key: Call(name="get_customer_by_id", arguments={"customer_id": key}),
    user_tools=phone.tools,
    scripts=SCRIPTS,
    policy=_policy,
    splits=("base", "train", "test", "small", "full"),
)
