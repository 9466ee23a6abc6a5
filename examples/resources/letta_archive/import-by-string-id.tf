import {
  to = letta_archive.cases
  id = "archive-8d1f4b63-0c7e-4a29-b5d3-2f6a9c0e7b48"
}
