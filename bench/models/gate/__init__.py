"""The one gate for predictions, whichever way they come in: read into one form, matched, checked and measured."""
