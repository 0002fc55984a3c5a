format_version: 1
benchmark: minutes-in-3-hours
suite: quick-facts
prompt_version: 7782bf0c5005
prompt_sha256: 7dcc3508b58846f48ea2895d29cd459167aeecb141abac2f399dfae5a50f3b6b
card_hash: 7782bf0c50054e45e4178bec59e1c43f91d50cb64b11bd1bae0423dc1b87a57a
expected: '180'
date: '2026-12-31'
started_at: '2026-12-31T06:14:22+00:00'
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
  wall_seconds: 0.2218
  tokens_in: 36
  tokens_out: 11
  cost_usd: null
  turns: 1
status: complete
error_category: wrong_answer
reason: wrong answer
score: 0.0
