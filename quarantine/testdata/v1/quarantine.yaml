version: 1
settings:
  retries: 2
  no-replay: false
  no-update: false
  fail-on: [stuck]
  max-failures: 50
  max-new: 10
  budget: 10m
  isolate: false
  pin-rand: false
  default-owner: "@acme/core"
  expire-after: 30d
  issue-labels: [flaky]
tests:
  - package: example.com/shop/cart
    test: TestCheckout/by_card
    owner: "@acme/payments"
    issue: https://github.com/acme/shop/issues/212
    reason: a slow gateway
    symptoms:
      - "checkout_test.go: no reply after N"
    platforms: [darwin, linux/arm64]
    mode: skip
    added: 2027-02-01
    expires: 2027-02-20
    x-sprint: 41
