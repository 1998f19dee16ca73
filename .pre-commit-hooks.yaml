- id: harness-audit
  name: harness audit
  description: Fail when the agents' guard is weaker than harness.lock.
  entry: harness audit
  language: python
  # A plugin or an upgrade can weaken the guard too, so no list of files would be complete.
  always_run: true
  pass_filenames: false
