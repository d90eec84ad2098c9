import os

# These libraries report to their makers unless told otherwise before they are imported. Only this
# package imports them, so every process passes here first.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_XET_TELEMETRY_ENABLED="0",
)
