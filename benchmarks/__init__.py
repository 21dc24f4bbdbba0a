"""fsmap beside its floors and its peers. Run `make bench`."""
