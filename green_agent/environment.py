"""What the operator sets through environment variables."""

import os
from pathlib import Path

import dotenv
import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from green_agent.core.errors import BadRequest


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GREEN_AGENT_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("green-agent"))
    data: Path | None = None
    data_mirror: str | None = None
    seed_secret: SecretStr | None = None
    participant_tokens: SecretStr | None = None
    token: SecretStr | None = None


def load_dotenv() -> None:
    """Read `.env` in the working directory. Variables that are already set win."""
    try:
        values = dotenv.dotenv_values(".env", encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise BadRequest(f"Cannot read .env as UTF-8 text: {error}") from None
    os.environ.update({name: value for name, value in values.items() if value and not os.environ.get(name)})
