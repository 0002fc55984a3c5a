format_version: 1
benchmark: seven_queens
suite: python-programs
prompt_version: 1
prompt_sha256: 81c56cf7cf767e004d3229809c4cf9f6499e4dea0d553810bd33533a67477581
card_hash: 34f15ffb7ea7cb2bd638596907bdcca561e7bd2a829db33ca1053e762ce07877
date: '2026-12-25'
started_at: '2026-12-25T18:09:21+00:00'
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
truncated: false
first_attempt_ok: false
repair_used: false
repair_ok: false
expected: '40'
answer: ''
run:
  wall_seconds: 80.8429
  tokens_in: 114
  tokens_out: 335
  cost_usd: null
  turns: 1
status: complete
error_category: runtime_error
reason: 'runtime_error: NameError: name ''board'' is not defined'
score: 0.0
