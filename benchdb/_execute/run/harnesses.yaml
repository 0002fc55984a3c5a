# How `benchdb run --harness NAME` starts these agents, unless a tree's harnesses.yaml says otherwise.
# Neither has a web search, with which it could look the answers up. Neither sends telemetry.
claude-code:
  command:
    - claude
    - --print
    - --verbose
    - --output-format=stream-json
    - --model={model}
    - --allowedTools=Bash,Edit,Glob,Grep,Read,Write
    - --disallowedTools=WebFetch,WebSearch
  env: [ANTHROPIC_API_KEY]
  set_env: {CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1}
codex:
  command:
    - codex
    - exec
    - --json
    - --model={model}
    # benchdb's sandbox confines it, and its own may not start inside another.
    - --sandbox=danger-full-access
    - --config=approval_policy=never
    - --config=web_search=disabled
    - --config=analytics.enabled=false
    - --config=check_for_update_on_startup=false
    - --config=features.apps=false
    - --config=features.plugins=false
    - "-"
  version: [codex, --version]
  env: [CODEX_API_KEY]
