"""The reader's model, as this server has it."""

from django.conf import settings

from incidents.extract.roles.model import RoleModel, load_model
from memory.search.encoders import ModelUnavailable


def model_at_hand() -> RoleModel | None:
    """None until it has been downloaded. A write goes on without it, and is summarised later."""
    try:
        return load_model(settings.READER_MODEL, prepare=False)
    except ModelUnavailable:
        return None
