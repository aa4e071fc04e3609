"""Whose an API's address is. The command hook asks on every spawn, so this does without urllib."""


def is_glm_address(url: str) -> bool:
    return _host(url).endswith((".z.ai", ".bigmodel.cn"))


def is_anthropic_address(url: str) -> bool:
    return _host(url).endswith((".anthropic.com", ".claude.com", ".claude.ai"))


def _host(url: str) -> str:
    return "." + url.partition("://")[2].partition("/")[0].partition(":")[0].lower().rstrip(".")
