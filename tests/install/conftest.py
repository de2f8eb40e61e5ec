import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.tools import tool


@pytest.fixture(scope="module")
def scratch():
    """Unlike pytest's own folders, one that the service's user can enter."""
    tool("systemd-sysusers")
    if subprocess.run(["/usr/bin/env", "/usr/bin/python3", "-c", "from typing import TypeAlias"]).returncode:
        pytest.skip("the installer needs Python 3.10 or later at /usr/bin/python3")
    folder = Path(tempfile.mkdtemp(prefix="feedscope install "))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)
