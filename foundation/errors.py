"""What an operation raises when it refuses. Every gateway presents these in its own way."""


class Problem(Exception):
    status = 500
    code = "error"

    def __init__(self, detail: str, *, field: str = "", code: str = "") -> None:
        self.detail = f"{field}: {detail}" if field else detail
        self.field = field
        self.code = code or self.code
        super().__init__(self.detail)


class Invalid(Problem):
    status = 400
    code = "invalid"


class Unauthenticated(Problem):
    status = 401
    code = "unauthenticated"


class Forbidden(Problem):
    status = 403
    code = "forbidden"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


class TooLarge(Problem):
    status = 413
    code = "too_large"


class RateLimited(Problem):
    status = 429
    code = "rate_limited"

    def __init__(self, detail: str, retry_after: int) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Unavailable(Problem):
    status = 503
    code = "unavailable"
