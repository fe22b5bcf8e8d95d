"""Search by meaning: the optional extra. Its packages are imported only once it is turned on."""
