format_version: 1
benchmark: edit_distance
suite: python-programs
prompt_version: 1
prompt_sha256: d902640ddeb574ce5e9275ce752f7ab9c267c1792f254b783454c17b4d2c0a20
card_hash: cc25b59863242737800e7118b983bbb1be2e39941dd8f4a906d85d6bf1fe1284
date: '2026-12-25'
started_at: '2026-12-25T17:59:36+00:00'
model: smollm2-1.7b-instruct-q4
harness: ollama
variant: python
batch: smollm2-20261225-1731
assistant_sha: c3e7824
stack:
  python: 3.11.7
  teaching_prompt: 42718510bc3c
  temperature: '0.2'
  max_tokens: '384'
  served_model: smollm2-1.7b-instruct-q4
  model_digest: 2bf765df0671
  ollama: 0.24.0
hardware:
  system: Linux
  machine: x86_64
  cpu_count: 2
  memory_gb: 24
profile: smollm2-1.7b
sandbox: bubblewrap
kind: oneshot
truncated: true
first_attempt_ok: false
repair_used: false
repair_ok: false
expected: '5'
run:
  wall_seconds: 238.7704
  tokens_in: 112
  tokens_out: 384
  cost_usd: null
  turns: 1
status: complete
error_category: compile_error
reason: 'compile_error: SyntaxError: unterminated string literal (detected at line 35) (the reply hit
  its token limit)'
score: 0.0
