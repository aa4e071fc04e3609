"""The GLM overlay: what a Claude pair becomes on GLM."""

BASE_URL = "https://api.z.ai/api/anthropic"
KEY_VARIABLE = "GLM_API_KEY"
