import {
  to = letta_folder.handbook
  id = "handbook"
}
