#!/bin/sh
# Usage: pipeline.sh review|deploy|smoke-test|drift
set -eu

# -detailed-exitcode gives 0 for no changes, 2 for changes, and 1 for an error.
plan() {
  changes=no
  terraform plan -input=false -lock-timeout=5m -detailed-exitcode "$@" || {
    [ $? -eq 2 ] || exit 1
    changes=yes
  }
}

case "${1:-}" in
review)
  plan
  ;;
deploy)
  plan -out=tfplan
  if [ "$changes" = yes ]; then
    terraform apply -input=false -lock-timeout=5m tfplan
  fi
  ;;
smoke-test)
  for action in letta_run_tool.lookup_order letta_send_message.support; do
    terraform apply -input=false -lock-timeout=5m -auto-approve -invoke="action.$action"
  done
  ;;
drift)
  plan
  if [ "$changes" = yes ]; then
    echo "The server differs from the configuration." >&2
    exit 2
  fi
  ;;
*)
  echo "Usage: $0 review|deploy|smoke-test|drift" >&2
  exit 1
  ;;
esac
