"""Page templates with their CSS and JavaScript, installed as `bench.templates`."""
