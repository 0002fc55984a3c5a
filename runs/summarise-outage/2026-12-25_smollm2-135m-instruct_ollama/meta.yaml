format_version: 1
benchmark: summarise-outage
suite: short-answers
prompt_version: 1
prompt_sha256: 297253a5d037894fe860785398931f0e02f44295367155fdbd11ebc2ca356d3a
card_hash: 99014af83683c50622b584c85149f61ccba8f60d655a09a42ecf2144612a2106
date: '2026-12-25'
started_at: '2026-12-25T21:25:35+00:00'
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
  wall_seconds: 0.6768
  tokens_in: 82
  tokens_out: 31
  cost_usd: null
  turns: 1
status: complete
error_category: none
reason: null
score: null
