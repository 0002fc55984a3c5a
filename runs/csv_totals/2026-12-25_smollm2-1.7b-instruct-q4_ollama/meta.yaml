format_version: 1
benchmark: csv_totals
suite: python-programs
prompt_version: 1
prompt_sha256: 346c0a8821918c54137ad431873d91d0f2ebbd86db7d16b8ffbf8af50b8dcfda
card_hash: 3402af84fd7da96cdca8ae964ead8f9350355b36b241d34f2f201faf34ada2d0
date: '2026-12-25'
started_at: '2026-12-25T17:57:22+00:00'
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
expected: 'bolt 4.50

  nut 1.20

  screw 3.00'
answer: ''
run:
  wall_seconds: 133.672
  tokens_in: 128
  tokens_out: 264
  cost_usd: null
  turns: 1
status: complete
error_category: runtime_error
reason: 'runtime_error: TypeError: ''<'' not supported between instances of ''operator.itemgetter'' and
  ''operator.itemgetter'''
score: 0.0
