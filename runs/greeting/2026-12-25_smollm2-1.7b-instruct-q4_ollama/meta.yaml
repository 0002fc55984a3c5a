format_version: 1
benchmark: greeting
suite: python-programs
prompt_version: 1
prompt_sha256: 234f460c04553234f24785d8045d6106dcd8ef967e5ead52f3fd691ff3025ef3
card_hash: 998350d122b9eaa52a8c590adf55ee06c291ced2582fbac459b195250544d72b
date: '2026-12-25'
started_at: '2026-12-25T18:03:35+00:00'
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
expected: Hello, benchmark!
answer: Hello, benchmark!
run:
  wall_seconds: 13.5751
  tokens_in: 85
  tokens_out: 22
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: 100.0
