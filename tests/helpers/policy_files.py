"""Writing policy files and agent files into a test's scratch folders."""

from pathlib import Path

from effortwise.config.locations import MOAI_LLM, MOAI_WORKFLOW, PROJECT_FILE, system_file, user_file


def write(path, text):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_layer(layer, text):
    paths = {
        "system": system_file(),
        "user": user_file(),
        "llm": MOAI_LLM,
        "workflow": MOAI_WORKFLOW,
        "project": PROJECT_FILE,
    }
    return write(paths[layer], text)


def write_agent(name, frontmatter=""):
    return write(
        f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: x\n{frontmatter}\n---\nWork.\n"
    )
