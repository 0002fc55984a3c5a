# The settings of quick-facts.csv. A model wrote its questions and answers.
checks:
  contains: {ignore_case: true}
system:
  bare: Reply with one word or one number, and nothing else.
  sentence: You are a careful teacher. Answer the question in one short, complete sentence.
