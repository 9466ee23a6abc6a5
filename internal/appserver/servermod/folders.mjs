// The provider puts this module in SETTINGS/terraform/VERSION/.

import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ownFolder = dirname(dirname(fileURLToPath(import.meta.url)));

export const settingsFolder = dirname(ownFolder);
export const jobsFolder = join(ownFolder, "jobs");
/** Has a journal for each commit that has started and not finished. */
export const journalsFolder = join(ownFolder, "journals");
