# For `fn build` and `fn push`. The stack in infra/oci creates the function, and sets its memory and timeout.
schema_version: 20180708
name: outrigger
# ./release puts its own version here.
version: 0.0.0
runtime: docker
