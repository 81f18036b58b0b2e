"""Results to a static site. Nothing here imports torch, or reads anything but the results folder."""
