"""The one robot of every host: modes, safety, lessons and sharing, with no I/O and no clock."""
