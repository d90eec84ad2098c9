from foundation import broker

_HEARTBEAT = "precedent:worker-heartbeat"
_HEARTBEAT_SECONDS = 45


def beat_heart() -> None:
    broker.ask(lambda redis: redis.set(_HEARTBEAT, 1, ex=_HEARTBEAT_SECONDS))


def degraded_parts() -> list[str]:
    """Why background work is not being done, if it is not."""
    beating = broker.ask(lambda redis: redis.exists(_HEARTBEAT))
    if beating is None:
        return ["The broker is down: new facts are found by keyword only until it is back."]
    if not beating:
        return ["The worker is not running: new facts are found by keyword only until it is back."]
    return []
