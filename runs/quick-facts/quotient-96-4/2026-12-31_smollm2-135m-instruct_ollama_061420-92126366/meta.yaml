format_version: 1
benchmark: quotient-96-4
suite: quick-facts
prompt_version: 072fd103e241
prompt_sha256: 3982c6fc688842ffaaffb5c3db8f07fddcc3cdbb7f7783f2f4d40025c52e8f1e
card_hash: 072fd103e241a037c9b3172c7272cb79ae3393589a515dbe6804c3dabd72b38a
expected: '24'
date: '2026-12-31'
started_at: '2026-12-31T06:14:20+00:00'
model: smollm2-135m-instruct
harness: ollama
setup: sentence
batch: smollm2-20261231-0613
assistant_sha: b365ed8
stack:
  system_prompt: 9876f5275d2a
  temperature: '0'
  max_tokens: '32'
  served_model: smollm2-135m-instruct
  model_digest: a8b389f0c7cc
  ollama: 0.24.0
hardware:
  system: Linux
  machine: x86_64
  cpu_count: 2
  memory_gb: 24
profile: smollm2-135m-brief
kind: oneshot
truncated: true
run:
  wall_seconds: 0.5657
  tokens_in: 40
  tokens_out: 32
  cost_usd: null
  turns: 1
status: complete
error_category: wrong_answer
reason: 'wrong_answer: (the reply hit its token limit)'
score: 0.0
