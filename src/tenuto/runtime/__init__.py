"""What every part needs of the machine: files, the cache, downloads, devices and progress bars."""
