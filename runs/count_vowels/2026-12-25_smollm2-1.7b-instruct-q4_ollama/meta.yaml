format_version: 1
benchmark: count_vowels
suite: python-programs
prompt_version: 1
prompt_sha256: bf4e124af2271bae78bbad19117e8ed02b3310be27d5867be7c6237de6b6f504
card_hash: 3c13829950de21acd12551837f0872ec17f40198196d2960faf88c03579b6ba1
date: '2026-12-25'
started_at: '2026-12-25T17:55:22+00:00'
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
expected: '10'
answer: 'The number of vowels is: 10'
run:
  wall_seconds: 70.8432
  tokens_in: 107
  tokens_out: 113
  cost_usd: null
  turns: 1
status: complete
error_category: logic_error
reason: 'logic_error: line 1 is ''The number of vowels is: 10'', expected ''10'''
score: 0.0
