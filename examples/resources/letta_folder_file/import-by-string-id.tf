import {
  to = letta_folder_file.hours
  id = "source-3e9a7c15-6b2d-4f80-a1c4-7d5e8f901b26/shop/hours.md"
}
