# By name or by ID.
terraform import letta_folder.handbook handbook
