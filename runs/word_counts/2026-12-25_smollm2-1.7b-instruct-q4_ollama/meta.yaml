format_version: 1
benchmark: word_counts
suite: python-programs
prompt_version: 1
prompt_sha256: 6554dbf4e24fe3fe98c0c789a9a79f2db851bb82c28ce79b848a9eb1338fd222
card_hash: 64dac2165b643d829dd9be214c77ed4a96a7306a8f21cf10c0d1da3c612fdbf6
date: '2026-12-25'
started_at: '2026-12-25T18:10:58+00:00'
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
expected: 'red 3

  blue 2

  green 2

  amber 1'
answer: 'green collections.Counter[''green'']

  red collections.Counter[''red'']

  blue collections.Counter[''blue'']

  amber collections.Counter[''amber'']'
run:
  wall_seconds: 20.464
  tokens_in: 118
  tokens_out: 102
  cost_usd: null
  turns: 1
status: complete
error_category: logic_error
reason: 'logic_error: line 1 is "green collections.Counter[''green'']", expected ''red 3'''
score: 0.0
