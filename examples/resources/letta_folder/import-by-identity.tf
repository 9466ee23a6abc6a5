import {
  to = letta_folder.handbook
  identity = {
    id = "source-3e9a7c15-6b2d-4f80-a1c4-7d5e8f901b26"
  }
}
