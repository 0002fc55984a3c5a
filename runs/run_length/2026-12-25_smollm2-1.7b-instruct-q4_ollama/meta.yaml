format_version: 1
benchmark: run_length
suite: python-programs
prompt_version: 1
prompt_sha256: 78e1c2588a051378e45bbfcaf448694e97e951c1fed6ce4a2b2947b1b6cdd20d
card_hash: 76164d95180c0fc76830bc613fad41ff3b68d182f39cebdf84cc0fa6526a5174
date: '2026-12-25'
started_at: '2026-12-25T18:08:25+00:00'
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
expected: w4b3w1c5
answer: ''
run:
  wall_seconds: 55.7132
  tokens_in: 121
  tokens_out: 209
  cost_usd: null
  turns: 1
status: complete
error_category: runtime_error
reason: 'runtime_error: TypeError: sequence item 1: expected str instance, int found'
score: 0.0
