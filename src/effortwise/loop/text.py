"""Text that can be saved, committed and sent."""


def well_formed(text: str) -> str:
    """Joins surrogate pairs, as YAML leaves JSON's emoji, and replaces lone ones, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
