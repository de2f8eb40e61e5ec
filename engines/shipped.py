"""Where the networks that come with the product are."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
