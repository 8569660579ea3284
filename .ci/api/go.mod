// The exported names of the released commit a5f2b4b, as declarations without
// bodies. .ci/check-api compares the project with them. Add the new names at each
// release, and never remove or change one. A field named _ stands for the
// unexported ones, and keeps whether the struct can be compared.
module github.com/gotestq/gotestq

go 1.26.0
