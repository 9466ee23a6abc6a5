#!/bin/sh
# Releases the last commit: to the staff first, and then to everyone or to nobody.
set -eu
terraform=${TERRAFORM:-terraform}

if "$terraform" apply -auto-approve -var rollout_percent=0 &&
  "$terraform" output -json canary_ids | python3 check_canary.py; then
  "$terraform" apply -auto-approve
  "$terraform" output -raw create_body >create_body.json
else
  git revert --no-edit HEAD
  "$terraform" apply -auto-approve
  exit 1
fi
