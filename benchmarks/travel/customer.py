"""The customer: gives out a story's stages one by one, never reads the agent's prose and never hangs up."""

from importlib.resources import files

from green_agent import Script

GO_AHEAD = (
    "I have nothing to add, and all that I said still stands. "
    "Please go ahead as far as that and your policy allow, and call `finish` when you are done."
)

ACTOR_PROMPT = """\
You are a customer of Larkspur Air, talking to its booking agent. Reply with the customer's next message alone.
You know only what you have said so far and what your cue says. Invent nothing, accept no offer that departs
from what you asked for, and never end the conversation."""

SCRIPT = Script(
    instructions=(files(__package__) / "policy.md").read_text(encoding="utf-8"),
    greeting="Welcome to Larkspur Air. How can I help?",
    user="The customer",
    reminder=GO_AHEAD,
    persona=ACTOR_PROMPT,
)
