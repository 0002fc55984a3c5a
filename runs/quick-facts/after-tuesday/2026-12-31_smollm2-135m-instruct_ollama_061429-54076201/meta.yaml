format_version: 1
benchmark: after-tuesday
suite: quick-facts
prompt_version: 1869da917f95
prompt_sha256: b49d246dd95d3af09afc717a499a1a08805069e4ad5f9e4dddaec883fc9cd099
card_hash: 1869da917f95c13f7e5501628e9bafa289317b718028794aeca656750f99ba08
expected: Wednesday
date: '2026-12-31'
started_at: '2026-12-31T06:14:29+00:00'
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
truncated: false
run:
  wall_seconds: 0.2166
  tokens_in: 33
  tokens_out: 8
  cost_usd: null
  turns: 1
status: complete
error_category: wrong_answer
reason: wrong answer
score: 0.0
