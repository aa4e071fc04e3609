"""Writing the files that Claude Code reads."""

import json


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def definition(name, *lines):
    return "\n".join(["---", f"name: {name}", "description: Does a job", *lines, "---", "Do the job.", ""])


def define(owner, name, *lines):
    """An agent of the project or home folder `owner`."""
    return write(owner / ".claude" / "agents" / f"{name}.md", definition(name, *lines))


def marketplace(folder, *entries):
    """Lists the plugins in a directory marketplace, and returns the settings that enable them."""
    listing = {"name": "market", "owner": {"name": "owner"}, "plugins": entries}
    write(folder / ".claude-plugin" / "marketplace.json", listing)
    return {
        "extraKnownMarketplaces": {"market": {"source": {"source": "directory", "path": str(folder)}}},
        "enabledPlugins": {f"{entry['name']}@market": True for entry in entries},
    }
