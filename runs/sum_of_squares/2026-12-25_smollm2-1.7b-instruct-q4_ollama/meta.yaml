format_version: 1
benchmark: sum_of_squares
suite: python-programs
prompt_version: 1
prompt_sha256: 8c66ae0ca97a3f34c7dbe884f3509c70a59aa90f4e75c8039a3a0a387715e425
card_hash: 557fa3f997594446cc2e0c6ee79df439117523783ae73a26fb60aaa7588ed5dd
date: '2026-12-25'
started_at: '2026-12-25T18:10:42+00:00'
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
expected: '2870'
answer: '2870.0'
run:
  wall_seconds: 16.1329
  tokens_in: 99
  tokens_out: 87
  cost_usd: null
  turns: 1
status: complete
error_category: logic_error
reason: 'logic_error: line 1 is ''2870.0'', expected ''2870'''
score: 0.0
