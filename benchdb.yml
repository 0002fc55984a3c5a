# The cards name their own suites. This name only keeps results.db the same in any clone.
suite: benchdb
# scripts/real-runs.sh serves these profiles.
profiles:
  smollm2-135m: &smollm2
    provider: ollama
    base_url: http://127.0.0.1:11534
    model: smollm2-135m-instruct
    temperature: 0.2
    max_tokens: 384
    request_timeout_seconds: 1800
    roles: [planning, code_generation, critique, analysis, quality, fast]
  smollm2-360m:
    <<: *smollm2
    model: smollm2-360m-instruct
    fallback_profiles: [smollm2-135m]
  smollm2-1.7b:
    <<: *smollm2
    model: smollm2-1.7b-instruct-q4
    fallback_profiles: [smollm2-360m]
  smollm2-1.7b-judge:
    <<: *smollm2
    model: smollm2-1.7b-instruct-q4
    temperature: 0
    max_tokens: 200
    roles: []
  smollm2-135m-brief:
    <<: *smollm2
    temperature: 0
    max_tokens: 32
    roles: []
  smollm2-135m-openai:
    <<: *smollm2
    provider: openai_compatible
    base_url: http://127.0.0.1:11534/v1
  smollm2-360m-openai:
    <<: *smollm2
    provider: openai_compatible
    base_url: http://127.0.0.1:11534/v1
    model: smollm2-360m-instruct
    fallback_profiles: [smollm2-135m-openai]
  smollm2-135m-embedding:
    provider: ollama
    base_url: http://127.0.0.1:11534
    embedding_model: smollm2-135m-instruct
    embedding_dims: 576
    roles: [embedding]
