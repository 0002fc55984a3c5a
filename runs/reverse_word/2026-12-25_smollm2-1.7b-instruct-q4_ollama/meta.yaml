format_version: 1
benchmark: reverse_word
suite: python-programs
prompt_version: 1
prompt_sha256: 209f9c4ee143f30df0b5dbfef41201b20029dc22a55149f91ea8589a1082081a
card_hash: 8cac9d2c56b469c7bdbbb98f7f572598f5fb010b0260a1d263f5736465d0ab19
date: '2026-12-25'
started_at: '2026-12-25T18:07:55+00:00'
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
expected: desserts
answer: ''
run:
  wall_seconds: 29.5598
  tokens_in: 91
  tokens_out: 78
  cost_usd: null
  turns: 1
status: complete
error_category: runtime_error
reason: 'runtime_error: ValueError: I/O operation on closed file.'
score: 0.0
