format_version: 1
benchmark: admit-the-gap
suite: short-answers
prompt_version: 1
prompt_sha256: 6565bd358f10c4f0328079e0dba98fd5388b6e9dc8940f6341ebbb9942e91303
card_hash: a04308becaa0ef649d47229559437fa7837dd5133a8c91c9c080ae3cb57ab165
date: '2026-12-25'
started_at: '2026-12-25T21:25:27+00:00'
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
  wall_seconds: 1.83
  tokens_in: 64
  tokens_out: 27
  cost_usd: null
  turns: 1
status: pending
error_category: none
reason: null
score: null
