format_version: 1
benchmark: admit-the-gap
suite: short-answers
prompt_version: 1
prompt_sha256: 6565bd358f10c4f0328079e0dba98fd5388b6e9dc8940f6341ebbb9942e91303
card_hash: a04308becaa0ef649d47229559437fa7837dd5133a8c91c9c080ae3cb57ab165
date: '2026-12-25'
started_at: '2026-12-25T17:31:35+00:00'
model: smollm2-360m-instruct
harness: ollama
batch: smollm2-20261225-1731
assistant_sha: 6fe69cf
stack:
  temperature: '0.2'
  max_tokens: '384'
  served_model: smollm2-360m-instruct
  model_digest: d205df9d85fb
  ollama: 0.24.0
hardware:
  system: Linux
  machine: x86_64
  cpu_count: 2
  memory_gb: 24
profile: smollm2-360m
truncated: false
run:
  wall_seconds: 24.2096
  tokens_in: 64
  tokens_out: 32
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: null
