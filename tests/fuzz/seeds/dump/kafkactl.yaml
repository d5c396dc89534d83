---
partition: 1
offset: 0
headers:
  a: b
key: "12"
value: v
timestamp: 2025-10-09T08:53:20Z
