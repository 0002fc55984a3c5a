format_version: 1
benchmark: past-swim
suite: quick-facts
prompt_version: bdfbeadab214
prompt_sha256: d397699469e456fcb783eea8ed5daac5698b15d2d17f84b42687dce50bee3206
card_hash: bdfbeadab214430c70747318ca9d64cc69113634cb886465da9fb0dcc56ebbc6
expected: swam
date: '2026-12-31'
started_at: '2026-12-31T06:14:27+00:00'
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
truncated: false
run:
  wall_seconds: 0.3565
  tokens_in: 42
  tokens_out: 16
  cost_usd: null
  turns: 1
status: complete
error_category: wrong_answer
reason: wrong answer
score: 0.0
