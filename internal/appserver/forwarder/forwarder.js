// Written by terraform-provider-letta, which undoes any edit.
//
// This mod gives one agent one Python tool. The tool is the data at the end of the file.

import { declarationOf, forward } from "../servermod/forward.mjs";

/** @param {Letta} letta */
export default function activate(letta) {
  letta.tools.register({ ...declarationOf(tool), run: (call) => forward(tool, call, letta.signal) });
  // Without a handler, the server tells the model after 10 seconds that the call is still running, and ends the turn.
  letta.events.on("tool_end", () => {});
  letta.commands.register({
    id: tool.proof,
    description: `Shows that the tool ${tool.name} is loaded`,
    run: () => ({ type: "output", output: `${tool.name} is loaded.` }),
  });
}
