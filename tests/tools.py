"""Real programs that tests need."""

import os
import shutil

import pytest


def tool(name):
    """The program's path. Without it a user's test is skipped, and CI's fails."""
    if path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"):
        return path
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
