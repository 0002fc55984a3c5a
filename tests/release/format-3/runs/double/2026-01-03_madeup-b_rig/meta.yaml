benchmark: double
kind: oneshot
prompt_version: 1
card_hash: "3403507d3e8a255492f50182d5a70d0939bf6c60994be5a9e2ef7bf1d1083743"
started_at: 2026-01-03T10:00:00Z
batch: nightly
variant: python
model: madeup-b
harness: rig
status: error
reason: the synthetic endpoint was down
