"""One module per kind of model, behind the protocols in `base`."""
