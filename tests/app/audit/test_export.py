import csv
import json

from effortwise.app.audit.export import _model


def test_only_a_public_model_name_goes_out():
    private = ["ft:gpt-5:acme:falcon:9x", "acme-eastus", "openai/acme-secret", "claude-opus-4-8-acme"]
    assert not any("acme" in _model(model) for model in private)
    assert [_model(model) for model in ("claude-haiku-4-5-20251001", "gpt-5")] == [
        "claude-haiku-4-5-20251001",
        "gpt-5",
    ]


def test_exports_that_share_a_session_share_a_source(effortwise, project):
    for folder in ("logs/jan", "logs/feb"):
        message = {"id": folder, "model": "claude-opus-4-8", "usage": {"input_tokens": 1}}
        row = {
            "type": "assistant",
            "sessionId": folder,
            "timestamp": "2026-08-01T10:00:00Z",
            "message": message,
        }
        (project / folder).mkdir(parents=True)
        (project / folder / "a.jsonl").write_text(json.dumps(row) + "\n")

    def source(path):
        return next(
            csv.DictReader(effortwise("audit", path, "--export", "-", "--person", "a").stdout.splitlines())
        )["source"]

    assert source("logs/jan") != source("logs/feb")
    assert source("logs") == source("logs/jan")
