"""What passes between the coordinator and its workers."""

from typing import TYPE_CHECKING

from pydantic import ConfigDict

from green_agent.core.errors import BadRequest, one_line
from green_agent.core.record import Record
from green_agent.core.run import Run, Spending

if TYPE_CHECKING:
    from temporalio.client import Client

QUEUE = "green-agent"
PLAY, FETCH = "play_trial", "fetch_piece"
PIECE_BYTES = 2**20  # Temporal refuses a result over 2 MB, and would then have the trial played again.


class Job(Record):
    run: Run
    participant_hosts: tuple[str, ...]
    task_id: str
    position: int
    attempt: int


class Delivery(Record):
    """A played trial as compressed JSON, or why the run has to stop."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    worker: str
    """Also the name of the queue at which that worker hands out the other pieces."""
    spent: Spending
    error: str | None = None
    first_piece: bytes = b""
    other_pieces: tuple[str, ...] = ()


async def connect(address: str) -> "Client":
    """TLS, the API key and the namespace come from Temporal's own environment variables and profiles."""
    try:
        from temporalio.client import Client
        from temporalio.envconfig import ClientConfig
    except ImportError:
        raise BadRequest("--temporal needs the cluster extra: pip install 'a2a-green-agent[cluster]'") from None
    try:
        config = ClientConfig.load_client_connect_config()
        config["target_host"] = address
        return await Client.connect(**config)
    except (RuntimeError, ValueError) as error:
        raise BadRequest(f"Cannot reach Temporal at {one_line(address)}: {one_line(error, 200)}") from None
