"""Fails unless the first canary answers: terraform output -json canary_ids | python3 check_canary.py"""

import json
import os
import sys
import urllib.request


def answers(agent_id: str) -> bool:
    request = urllib.request.Request(
        f"{os.environ['LETTA_BASE_URL']}/v1/agents/{agent_id}/messages",
        data=json.dumps({"input": "What can you help me with?"}).encode(),
        headers={
            "Authorization": "Bearer " + os.environ["LETTA_SERVER_PASSWORD"],
            "Content-Type": "application/json",
        },
    )
    with urllib.request.urlopen(request) as answer:
        turn = json.load(answer)
    kinds = [message["message_type"] for message in turn["messages"]]
    return turn["stop_reason"]["stop_reason"] == "end_turn" and "assistant_message" in kinds


if __name__ == "__main__":
    canary_ids = json.load(sys.stdin)
    if not canary_ids:
        sys.exit("The fleet has no canary. Give a member the tag staff.")
    if not answers(canary_ids[0]):
        sys.exit(f"The canary {canary_ids[0]} did not answer.")
