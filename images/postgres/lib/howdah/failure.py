"""What went wrong, in words for the user."""


class Failure(Exception):
    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause

    def described(self) -> dict[str, str]:
        return {"cause": self.cause, "message": " ".join(str(self).split())[:800]}
