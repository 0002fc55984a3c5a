suite: synthetic-coding
prices:
  {{ newcomer.name }}: {input_usd_per_million: 2, output_usd_per_million: 10}
