resource "letta_folder" "handbook" {
  name      = "handbook"
  embedding = "openai/text-embedding-3-small"
}

# A directory with its sub-folders. Adding, editing or deleting a local file shows in the plan.
resource "letta_folder_file" "handbook" {
  for_each = fileset("${path.module}/handbook", "**/*.{md,pdf}")

  folder_id = letta_folder.handbook.id
  name      = each.value
  source    = "${path.module}/handbook/${each.value}"
  timeouts  = { create = "5m", update = "10m" }
}

resource "letta_folder_file" "hours" {
  folder_id = letta_folder.handbook.id
  name      = "shop/hours.md"
  content   = "The shop is open from 9 to 17, Monday to Friday."
}
