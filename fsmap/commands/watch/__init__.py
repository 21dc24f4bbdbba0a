"""`fsmap watch` turns file system events into updates. An event only says where to look, and the disk decides."""
