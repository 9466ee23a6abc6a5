# As FOLDER_ID/NAME. A PDF is uploaded once more: Letta does not keep its bytes to compare.
terraform import letta_folder_file.hours source-3e9a7c15-6b2d-4f80-a1c4-7d5e8f901b26/shop/hours.md
