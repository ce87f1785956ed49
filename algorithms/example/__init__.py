"""A synthetic shelf sea whose true answers are known. It lies, imagined, in mid-Atlantic."""
