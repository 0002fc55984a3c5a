format_version: 1
suite: synthetic
model_aliases:
  madeup-a-preview: madeup-a
tables:
  - files: quiz.csv
    columns: {model: Who, card: Question, score: Right, tags: Topic, cluster: Passage, tokens_in: In, tokens_out: Out}
    set: {suite: synthetic-table}
prices:
  madeup-c: {input_usd_per_million: 2, output_usd_per_million: 10}
metrics:
  faithfulness: {floor: 0.8}
