format_version: 1
benchmark: explain-median
suite: short-answers
prompt_version: 1
prompt_sha256: 22c3962caf40f07703364cacd47d5c68b02c5e16772426416e5837604c4aff70
card_hash: ea4a03439e168e40f29706cd5d2873620592750b357e00372841662d9d79b0e7
date: '2026-12-25'
started_at: '2026-12-25T21:25:29+00:00'
model: smollm2-135m-instruct
harness: ollama
batch: smollm2-20261225-2125
assistant_sha: af4ee73
stack:
  temperature: '0.2'
  max_tokens: '384'
  served_model: smollm2-135m-instruct
  model_digest: a8b389f0c7cc
  ollama: 0.24.0
hardware:
  system: Linux
  machine: x86_64
  cpu_count: 2
  memory_gb: 24
profile: smollm2-135m
truncated: false
run:
  wall_seconds: 4.761
  tokens_in: 34
  tokens_out: 282
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: null
