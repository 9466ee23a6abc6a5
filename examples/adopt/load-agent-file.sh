#!/bin/sh
# Usage: load-agent-file.sh FILE.af NAME
set -eu

printf 'Authorization: Bearer %s\n' "$LETTA_SERVER_PASSWORD" |
  curl --silent --show-error --fail-with-body --header @- \
    --form "file=@$1" --form-string "name=$2" --form override_existing_tools=false \
    "$LETTA_BASE_URL/v1/agents/import"
