format_version: 1
benchmark: primes_below_thirty
suite: python-programs
prompt_version: 1
prompt_sha256: 53930eaa8e038bb453cbd9d9c27c0025423808baf8cf314db16ca794501a75d7
card_hash: ce79ef62fa76139434a921fde959880eda63e69e3519c007cd9933d02988ea5e
date: '2026-12-25'
started_at: '2026-12-25T18:07:28+00:00'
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
expected: '2

  3

  5

  7

  11

  13

  17

  19

  23

  29'
answer: '2

  3

  5

  7

  11

  13

  17

  19

  23

  29'
run:
  wall_seconds: 27.1152
  tokens_in: 94
  tokens_out: 93
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: 100.0
