version: 1
tests:
  - package: example.com/shop/db
    test: TestMigrate
    flags: ["-race", "-tags=integration", "-args", "-backend=disk"]
    cause: order
    repro: "go test -tags=integration -run '^(TestDrop|TestMigrate)$' ./db"
