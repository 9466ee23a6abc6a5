// The provider keeps JSON files on the server for what belongs to agents by their tags. See store.go.

import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ownFolder } from "./folders.mjs";
import { read, writeJSON } from "./repository.mjs";

/** @param {StoredFile} file */
export function store({ path, content }) {
  if (content) writeJSON(join(ownFolder, path), content);
  else rmSync(join(ownFolder, path), { force: true });
}

/**
 * A damaged file is left out, so that it cannot keep the mod from loading. The provider's next plan shows it.
 * @template {{ matchTags: string[] }} T
 * @param {string} folder
 * @returns {T[]} The newest first.
 */
export function stored(folder) {
  const within = join(ownFolder, folder);
  const files = (existsSync(within) ? readdirSync(within) : []).filter((name) => name.endsWith(".json")).map((name) => join(within, name));
  return files
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
    .flatMap((file) => {
      try {
        const content = JSON.parse(String(read(file)));
        return content.matchTags.length > 0 ? [content] : [];
      } catch {
        return [];
      }
    });
}
