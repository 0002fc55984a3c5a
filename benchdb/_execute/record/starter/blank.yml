id: $id
# Raise this to 1 when the card is written, and again whenever its prompt or output changes.
version: 0
description: "TODO: name the task"
${traits}languages: [python]
caps: [IO]
task_prompt: |
  TODO: describe the program to write in <LANG>, and what it must print.
expected_stdout: |
  TODO
