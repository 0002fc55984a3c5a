format_version: 1
benchmark: collatz_steps
suite: python-programs
prompt_version: 1
prompt_sha256: 74b9be66c2df34b33314a4fe05078b39a88df5489457c94d7d924e648d6716e2
card_hash: cd06060b5e8045c91ba8e8e98fc5e4d50ba29831fa34befacfcfe43455162142
date: '2026-12-25'
started_at: '2026-12-25T17:53:41+00:00'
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
expected: '111'
answer: '112'
run:
  wall_seconds: 98.9954
  tokens_in: 119
  tokens_out: 79
  cost_usd: null
  turns: 1
status: complete
error_category: logic_error
reason: 'logic_error: line 1 is ''112'', expected ''111'''
score: 0.0
