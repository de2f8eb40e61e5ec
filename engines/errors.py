"""The error that this package raises."""


class EngineError(Exception):
    """A network or the GPU cannot be used. The message is one line that names the cause and the remedy."""


def one_line(cause: object) -> str:
    """A library's message, which may run over several lines, made fit for an EngineError."""
    return " ".join(str(cause).split()).rstrip(".")
