format_version: 1
benchmark: countdown
suite: python-programs
prompt_version: 1
prompt_sha256: 9147f37d7686b7916b3a6c9e2c7c6b6141938ab2487c28cd975585d7fabd43a6
card_hash: 7dfc78a7b15d243cd7fdb84af79d58c832fcef00cd476677cafe76360f4b5308
date: '2026-12-25'
started_at: '2026-12-25T17:56:33+00:00'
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
first_attempt_ok: true
repair_used: false
repair_ok: false
expected: '5

  4

  3

  2

  1'
answer: '5

  4

  3

  2

  1'
run:
  wall_seconds: 48.4206
  tokens_in: 92
  tokens_out: 67
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: 100.0
