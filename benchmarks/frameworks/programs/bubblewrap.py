"""A Harbor environment for machines without Docker. It builds no image: a task gets the machine's /usr, read-only.

Each command has namespaces of its own and no network, so nothing that it starts outlives it. Files are copied in and
out from inside, where a symbolic link cannot lead to the host.
"""

import asyncio
import io
import shlex
import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

WRITABLE = ("app", "logs", "root", "solution", "tests", "tmp")
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives")
MOST_BYTES = 2**26
LIMITS = "ulimit -f 1048576 -v 8388608"  # In kB: one file, and one process's memory.


class Bubblewrap(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "bubblewrap"

    @property
    def capabilities(self) -> Any:
        return EnvironmentCapabilities(disable_internet=True)

    @classmethod
    def preflight(cls, kwargs: Any = None) -> None:
        if not shutil.which("bwrap"):
            raise SystemExit("bubblewrap is missing. Install it: apt install bubblewrap")

    def _validate_definition(self) -> None:
        if self.task_env_config.docker_image or (self.environment_dir / "Dockerfile").exists():
            raise ValueError("this task needs an image, which bubblewrap cannot build")

    async def start(self, force_build: bool) -> None:
        self._root = tempfile.TemporaryDirectory()
        for folder in (*WRITABLE, "logs/agent", "logs/verifier", "logs/artifacts"):
            Path(self._root.name, folder).mkdir()
        await self.upload_dir(self.environment_dir, "/app")

    async def stop(self, delete: bool) -> None:
        self._root.cleanup()

    async def exec(
        self, command: str, cwd: str | None = None, env: Any = None, timeout_sec: int | None = None, user: Any = None
    ) -> Any:
        async with asyncio.timeout(timeout_sec):
            code, output = await self._run(
                f"exec 2>&1; cd {shlex.quote(cwd or '/app')}; {command}", self._merge_env(env)
            )
        return ExecResult(stdout=output.decode(errors="replace"), return_code=code)

    async def upload_file(self, source_path: Any, target_path: str) -> None:
        target = PurePosixPath(target_path)
        await self._upload(source_path, str(target.parent), target.name)

    async def upload_dir(self, source_dir: Any, target_dir: str) -> None:
        await self._upload(source_dir, target_dir, ".")

    async def download_file(self, source_path: str, target_path: Any) -> None:
        await asyncio.to_thread(Path(target_path).write_bytes, await self._copy(f"cat {shlex.quote(source_path)}"))

    async def download_dir(self, source_dir: str, target_dir: Any) -> None:
        with tarfile.open(fileobj=io.BytesIO(await self._copy(f"tar -cC {shlex.quote(source_dir)} ."))) as archive:
            archive.extractall(target_dir, filter="data")

    async def _upload(self, source: Any, folder: str, name: str) -> None:
        packed, quoted = io.BytesIO(), shlex.quote(folder)
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.add(source, name)
        await self._copy(f"mkdir -p {quoted} && tar --no-same-owner -xC {quoted}", packed.getvalue())

    async def _copy(self, command: str, given: bytes = b"") -> bytes:
        code, output = await self._run(command, None, given)
        if code:
            raise RuntimeError(f"`{command}` ended with code {code}")
        return output

    async def _run(self, command: str, variables: Any, given: bytes = b"") -> tuple[int, bytes]:
        options = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--proc", "/proc"]
        options += [word for folder in SYSTEM for word in ("--ro-bind-try", folder, folder)]
        options += [word for folder in WRITABLE for word in ("--bind", f"{self._root.name}/{folder}", f"/{folder}")]
        options += ["--dev", "/dev", "--remount-ro", "/", "bash", "-c", f"{LIMITS}; {command}"]
        environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/root", "LANG": "C.UTF-8", **(variables or {})}
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            str(shutil.which("bwrap")), *options, stdin=pipe, stdout=pipe, env=environment
        )
        assert process.stdin and process.stdout
        process.stdin.write(given)
        process.stdin.close()
        try:
            return -1, await process.stdout.readexactly(MOST_BYTES)
        except asyncio.IncompleteReadError as short:
            return await process.wait(), short.partial
        finally:
            if process.returncode is None:
                process.kill()
