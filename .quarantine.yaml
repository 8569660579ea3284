# gotestq's own tests flake on cue and never by chance, so a flake here is a bug.
version: 1
settings:
  fail-on: [flaky, stuck]
tests: []
