"""Where things are kept."""

import os
from pathlib import Path

ADDRESS_FILE = "address"  # in the data folder: the URL of the dashboard that last ran there


def default_data_dir() -> Path:
    base = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    return Path(base) / "feedscope"


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a power cut leaves the old contents or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def plan_cache(data_dir: Path) -> Path:
    return data_dir / "plans"
