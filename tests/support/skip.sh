#!/usr/bin/env bash
# skip.sh REASON: ends a test as skipped. CI must have everything, so there it is a failure.
if [[ ${CI:-} == true ]]; then
  echo "FAILED: $1, and nothing may be skipped under CI=true"
  exit 1
fi
echo "SKIPPED: $1"
exit 77
