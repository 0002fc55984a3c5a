#!/usr/bin/env bash
# Runs the short cards, the dataset and the probe on three small real models, and adds the runs to runs/.
# It needs ollama and hf (from huggingface_hub) on PATH. Its arguments go to `benchdb run`.
set -euo pipefail
cd "$(dirname "$0")/.."

for program in ollama hf; do
  command -v "$program" >/dev/null || { echo "$program is not on PATH. Install it." >&2; exit 2; }
done

store=${MODEL_STORE:-$PWD/build/models}
mkdir -p "$store"
# The port is that of the profiles in benchdb.yml.
export OLLAMA_HOST=127.0.0.1:11534 OLLAMA_NO_CLOUD=1 OLLAMA_MODELS=$store/ollama

HOME=$store ollama serve >"$store/ollama.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null; wait' EXIT
until grep -q "Listening on" "$store/ollama.log"; do
  kill -0 "$server" 2>/dev/null || { tail -n 3 "$store/ollama.log" >&2; exit 2; }
  sleep 0.5
done

# Takes the model's name on the hub, its name in Ollama, and options for `ollama create`.
prepare() {
  local name=$1
  shift
  hf download "HuggingFaceTB/$name" --local-dir "$store/$name" >/dev/null \
    config.json generation_config.json model.safetensors \
    special_tokens_map.json tokenizer.json tokenizer_config.json
  # Threads wait for one another, so with several a busy machine is many times slower.
  printf 'FROM %s\nPARAMETER num_thread 1\n' "$store/$name" >"$store/Modelfile"
  ollama create "$@" --file "$store/Modelfile" \
    2>"$store/create.log" || { tail -n 3 "$store/create.log" >&2; exit 2; }
}
prepare SmolLM2-135M-Instruct smollm2-135m-instruct
prepare SmolLM2-360M-Instruct smollm2-360m-instruct
prepare SmolLM2-1.7B-Instruct smollm2-1.7b-instruct-q4 --quantize q4_K_M

# An earlier BATCH is resumed.
batch=${BATCH:-smollm2-$(date -u +%Y%m%d-%H%M)}
benchdb run cards/python --oracle --batch "$batch"
benchdb run cards/python --repeats 3 --batch "$batch" "$@" \
  --profile smollm2-360m --profile smollm2-135m --profile smollm2-135m-openai
benchdb run cards/python --profile smollm2-1.7b --batch "$batch" "$@"
benchdb run quick-facts --profile smollm2-135m-brief --batch "$batch" "$@"
# Status 1 says that the judge left a row open, or that a model failed a role's probe. Each is a
# result like any other.
benchdb run cards/short-answers --profile smollm2-360m --profile smollm2-135m \
  --judge smollm2-1.7b-judge --batch "$batch" "$@" || (($? == 1))
benchdb probe benchdb.yml --batch "$batch" || (($? == 1))
