format_version: 1
benchmark: spot-the-bug
suite: short-answers
prompt_version: 1
prompt_sha256: 90f8fdd0ec129fb9007e52ab4e813fcbd6631503e96e8629979ffc7bdee82ae3
card_hash: 32c2395f1733c00936d3d082b67aa53b36847d0da236bd778fd38879fc2652f2
date: '2026-12-25'
started_at: '2026-12-25T21:25:33+00:00'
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
  wall_seconds: 1.6272
  tokens_in: 79
  tokens_out: 95
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: null
