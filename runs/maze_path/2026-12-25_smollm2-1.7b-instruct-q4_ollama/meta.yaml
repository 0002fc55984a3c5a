format_version: 1
benchmark: maze_path
suite: python-programs
prompt_version: 1
prompt_sha256: a82b3b1cb7125125f4187d60db13ac23f30a97e38033da6e57f1ff8a2ffddb34
card_hash: f3570f2a849148a9da3a0d6499137bbd04d7d903f7bb78b39730329fd6c13faf
date: '2026-12-25'
started_at: '2026-12-25T18:03:49+00:00'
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
truncated: true
first_attempt_ok: false
repair_used: false
repair_ok: false
expected: '13'
run:
  wall_seconds: 219.1937
  tokens_in: 144
  tokens_out: 384
  cost_usd: null
  turns: 1
status: complete
error_category: compile_error
reason: 'compile_error: SyntaxError: unterminated string literal (detected at line 50) (the reply hit
  its token limit)'
score: 0.0
