"""The real client against a scripted API on loopback, with a scratch home and a made-up key.

Parent and children share one endpoint, so each prompt ends in a marker that chooses its conversation.
A conversation is a list of steps, one for each reply; past its end, or with no script, the reply is "Done."

    from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
    from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
    from effortwise.hosts.claude_code.rehearsal.script import Call, marked, spawn

    script = {
        "main": [spawn("scout", "Explore", "Find the parser."), "Found it."],
        "scout": [Call("Glob", {"pattern": "*.py"}), lambda request: f"I saw {request.tool_results}"],
    }
    with ScriptedApi(script) as api, Sandbox(api) as sandbox:
        run = sandbox.run(marked("Fix the parser.", "main"), "--model", "opus", "--effort", "high")
    assert run.text == "Found it."
    assert api.pairs("scout") == ["opus/high", "opus/high"]
"""
