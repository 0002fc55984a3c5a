format_version: 1
benchmark: double-38
suite: quick-facts
prompt_version: 75f317e04e52
prompt_sha256: b36476062f7f1c001f88786f2c800eab672a4c645eb1f470956a917f35542b1d
card_hash: 75f317e04e525af69092b64a0399f7f55313a83a74d2523341696f8cbaa789e2
expected: '76'
date: '2026-12-31'
started_at: '2026-12-31T06:14:21+00:00'
model: smollm2-135m-instruct
harness: ollama
setup: bare
batch: smollm2-20261231-0613
assistant_sha: b365ed8
stack:
  system_prompt: eb506677b914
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
  wall_seconds: 0.4348
  tokens_in: 34
  tokens_out: 32
  cost_usd: null
  turns: 1
status: complete
error_category: wrong_answer
reason: 'wrong_answer: (the reply hit its token limit)'
score: 0.0
