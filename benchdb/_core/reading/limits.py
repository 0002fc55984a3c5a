"""How much one file may ask of us. docs/limits.md states each figure."""

KB = 1024
MB = 1024 * KB

# Cards, meta.yaml, score.md, score.json, evidence.json and settings.
MAX_TYPED_BYTES = 2 * MB
# Another tool's result file, which may hold the transcripts of many runs.
MAX_JSON_BYTES = 256 * MB
MAX_TRANSCRIPT_BYTES = 64 * MB
# Larger artifacts are listed by name and size only.
MAX_ARTIFACT_BYTES = 1 * MB
MAX_ARTIFACT_BYTES_PER_RUN = 4 * MB
# Characters of another tool's message that are kept as a run's outcome.
LONGEST_OUTCOME = 500
MAX_DEPTH = 64
# Characters that YAML aliases may add to a file, in all.
MAX_ALIAS_EXPANSION = 2 * MB
# One table of results, which is held in memory. It may be as large as another tool's result file.
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_COLUMNS = 20_000
MAX_YAML_TABLE_BYTES = 16 * MB
