# Change a limit or a weight, then run `corpus plan`, `corpus preview` and `corpus build`.
name: demo
vocab_size: 2000 # no `tokenizer`, so one is trained on the corpus

sources:
  town_news: {path: data/town_news, domain: chinese, license: own}
  forum: {path: data/forum, domain: chinese, license: own}
  field_notes: {path: data/field_notes, domain: english, license: own}
  toolbox: {path: data/toolbox, domain: code, license: own, date: 2026-03-10}
  exercises: {path: data/exercises.jsonl, domain: maths, license: own, date: 2026-03-10}

domains:
  chinese:
    languages: [zh]
    rules:
      too_short: {min: 30}
  english:
    languages: [en]
  code: {profile: code}
  maths: {profile: math}

labels:
  theme: # made-up votes; see `corpus labels show`
    path: labels/theme.csv
    confidentiality: None needed for sample data

mixture:
  weights: {chinese: 0.4, english: 0.3, code: 0.2, maths: 0.1}
  tokens: 3200
  max_epochs: 10
  sequence_length: 64
  validation: 0.05
