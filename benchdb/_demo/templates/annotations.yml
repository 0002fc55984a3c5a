- date: {{ day }}
  note: Sandbox 4.1.0 made the workspace read-only, and was rolled back
- date: {{ excluded.day }}
  model: {{ excluded.model }}
  note: Run with the wrong system prompt
  exclude: true
