#!/bin/sh
# Answers a job with curl and jq alone. usage: loop.sh JOB_URL COMMAND...
set -eu
job=$1
shift
while :; do
    offer=$(curl -fsS -X POST "$job/ask?count=100&lease=10m&wait=30s")
    case $(printf '%s' "$offer" | jq -r .state) in
    succeeded) exit 0 ;;
    failed | cancelled) exit 1 ;;
    esac
    answers=$(printf '%s' "$offer" | jq -c '.runs[]' | "$@")
    [ -z "$answers" ] || printf '%s' "$answers" | curl -fsS --data-binary @- "$job/tell"
done
