from typing import Any


class BatchscopeError(RuntimeError):
    """An error from the engine, with the engine's own message.

    `code` is stable, such as "DATA_CORRUPT". `details` may name the sample's index and key, the field and the stage.
    """

    def __init__(self, message: str, code: str = "UNEXPECTED", details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.details = details or {}
