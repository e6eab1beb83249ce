"""An agent that does nothing."""

from starlette.applications import Starlette

from white_agents.host import Answer, refuse_model, white_app


async def _respond(message: str, files: object) -> Answer:
    return Answer("I am sorry, I cannot help with that.")


async def create_app(url: str, model: str | None) -> Starlette:
    refuse_model("idle", model)
    return white_app("idle", url, lambda: _respond)
