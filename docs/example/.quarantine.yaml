version: 1
settings:
  default-owner: "@acme/payments"
tests:
  - package: example.com/shop/api
    test: TestUpload
    owner: "@acme/api"
    issue: https://github.com/acme/shop/issues/198
    symptoms:
      - "api_test.go: connection reset"
