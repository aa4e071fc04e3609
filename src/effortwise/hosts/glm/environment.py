"""The variables of a client on GLM and of a Claude leader. Neither holds the other side's credentials."""

from collections.abc import Mapping
from typing import NamedTuple

from effortwise.config.layers import Config, user_file
from effortwise.hosts.glm.addresses import is_anthropic_address, is_glm_address
from effortwise.policy.glm import BASE_URL, KEY_VARIABLE, is_glm, slot_models
from effortwise.support.errors import InputError

MILLION = 1_000_000
# The beginnings of the variables that choose a provider or hold a credential for one.
PROVIDER_VARIABLES = (
    "ANTHROPIC_",
    "CLAUDE_CODE_OAUTH_",
    "CLAUDE_CODE_API_KEY_",
    "CLAUDE_CODE_CLIENT_",
    "CLAUDE_CODE_HOST_",
    "CLAUDE_CODE_SDK_HAS_",
    "CLAUDE_CODE_SESSION_ACCESS_TOKEN",
    "CLAUDE_CODE_USE_ANTHROPIC_",
    *(f"CLAUDE_CODE_USE_{name}" for name in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "GATEWAY")),
)


class Service(NamedTuple):
    base_url: str
    key: str
    models: Mapping[str, str]  # by family

    def __repr__(self) -> str:
        return f"Service({self.base_url})"


def service(config: Config, environment: Mapping[str, str]) -> Service:
    settings = config.values.get("glm", {})
    name = settings.get("key_variable", KEY_VARIABLE)
    key = environment.get(name, "").strip()
    if not key:
        raise InputError(
            f"no GLM key: {name} is not set. Create a key in your Z.ai account, put it in that variable "
            f"and run this again.\nTo use another variable, set glm.key_variable in {user_file()}."
        )
    if key.startswith("sk-ant-"):
        raise InputError(f"{name} holds a Claude key, which is never sent to GLM. Put your GLM key there.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise InputError(f"{name} holds spaces or other characters that no key has. Copy the key again.")
    base_url = settings.get("base_url", BASE_URL)
    if is_anthropic_address(base_url):
        raise InputError("glm.base_url is Anthropic's address, which never gets a GLM key. Correct it.")
    return Service(base_url, key, slot_models(config.policy))


def glm_variables(glm: Service) -> dict[str, str]:
    variables = {
        "ANTHROPIC_AUTH_TOKEN": glm.key,
        "ANTHROPIC_BASE_URL": glm.base_url,
        **{f"ANTHROPIC_DEFAULT_{name.upper()}_MODEL": model for name, model in glm.models.items()},
        "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1",
        "API_TIMEOUT_MS": "3000000",
        # With this the client takes no address, credential or header from any settings file.
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # that traffic goes to Anthropic
    }
    if tokens := _context_tokens(glm.models["opus"]):
        variables["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(tokens)
        if tokens >= MILLION:
            variables["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = str(MILLION)
    return variables


def without_provider(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if not name.startswith(PROVIDER_VARIABLES)}


def leader_environment(environment: Mapping[str, str], glm: Service) -> dict[str, str]:
    """A shell may be set up for GLM already, and a Claude leader must not inherit that."""
    if belongs_to_glm("ANTHROPIC_BASE_URL", environment.get("ANTHROPIC_BASE_URL", ""), glm):
        environment = without_provider(environment)  # its token is for GLM too, even if it is another key
        environment.pop("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", None)
    return {name: value for name, value in environment.items() if not belongs_to_glm(name, value, glm)}


def belongs_to_glm(name: str, value: str, glm: Service) -> bool:
    if name == "ANTHROPIC_BASE_URL":
        return is_glm_address(value) or value.strip().rstrip("/") == glm.base_url.rstrip("/")
    if name.startswith(PROVIDER_VARIABLES):
        return glm.key in value or (name.endswith("_MODEL") and is_glm(value))
    return value.strip() == glm.key


def _context_tokens(model: str) -> int:
    """0 where it is not known."""
    if model.lower().endswith("[1m]"):
        return MILLION
    from genai_prices.data import providers

    listed = (one for provider in providers if provider.id in ("zai", "zhipuai") for one in provider.models)
    return max((one.context_window or 0 for one in listed if one.id.lower() == model.lower()), default=0)
