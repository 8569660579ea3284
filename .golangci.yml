version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocognit, misspell, modernize, nolintlint, revive, unconvert, unparam]
  settings:
    gocognit:
      min-complexity: 25
    misspell:
      locale: ""
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
