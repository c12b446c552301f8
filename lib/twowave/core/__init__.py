"""The numerical core: arrays in, arrays out. No files, plans or plots."""
