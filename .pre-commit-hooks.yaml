- id: effortwise-lint
  name: effortwise lint
  description: Check the models and efforts in workflow scripts, agent files, .loop files and policy files.
  entry: effortwise lint
  language: python
  require_serial: true
  files: (^|/)(\.claude/workflows/.+\.m?js|(\.claude|plugins/[^/]+)/agents/.+\.md|[^/]+\.loop|loop\.config|effortwise\.toml|\.moai/config/sections/(llm|workflow)\.yaml)$
