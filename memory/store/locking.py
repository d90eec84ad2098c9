from uuid import UUID

from foundation.locks import lock_until_commit


def lock_project(project_id: UUID) -> None:
    """The lock by which a project's writers take turns. It is held until the transaction ends."""
    lock_until_commit(f"project:{project_id}")
