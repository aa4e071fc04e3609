import json

from helpers.agent_files import write

from effortwise.hosts.claude_code import hook_protocol as protocol
from effortwise.policy.vocabulary import Pair


def caller_model(**event):
    return protocol.caller_pair(protocol.read_call(json.dumps(event).encode())).model


def reply(model):
    return json.dumps({"type": "assistant", "message": {"model": model}}) + "\n"


def test_an_old_clients_model_comes_from_the_callers_transcript(project):
    rows = reply("fable") + "x" * 600_000 + "\n" + reply("opus") + reply("<synthetic>") + '{"type": "assis'
    transcript = str(write(project / "session.jsonl", rows))
    write(project / "session/subagents/agent-a1.jsonl", reply("haiku"))
    assert caller_model(transcript_path=transcript, model="sonnet") == "sonnet"
    assert caller_model(transcript_path=transcript) == "opus"
    assert caller_model(transcript_path=transcript, agent_id="a1") == "haiku"
    assert caller_model(transcript_path=transcript, agent_id="a2") == "unknown"


def test_only_aliases_and_levels_become_arguments():
    assert protocol.as_arguments(Pair("claude-opus-5-6[1m]", "low"), {}) == Pair("opus", "low")
    assert protocol.as_arguments(Pair("glm-5", "20"), {"sonnet": "glm-5"}) == Pair("sonnet", None)
    assert protocol.as_arguments(Pair("glm-5", None), {}) == Pair()
