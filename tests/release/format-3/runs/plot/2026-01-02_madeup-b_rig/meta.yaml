format_version: 1
benchmark: plot
prompt_version: 1
card_hash: "7d6d4f60b561fc22ffea70c8cde14167e719701b655ce4f1ad8b992404501853"
date: 2026-01-02
model: madeup-b
harness: rig
stack: {plotter: "1.10"}
run: {cost_usd: 0.25, duration_minutes: 2}
status: complete
score: {judge: madeup-judge, machine: 5.0, judged: 6.0, total: 11.0}
