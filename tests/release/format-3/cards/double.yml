id: double
version: 1
languages: [python]
caps: [IO]
task_prompt: Write a program in <LANG> that prints twice 21.
expected_stdout: "42"
