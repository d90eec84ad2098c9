import os

# ONNX Runtime reads this as it is imported; its own switch comes too late to stop it reporting.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
